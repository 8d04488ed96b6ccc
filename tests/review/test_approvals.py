"""Each of "the same", "replaces it" and "keep both" is one step, which lasts and can be undone."""

import pytest

from memory_assets.errors import InvalidInputError
from tests.homes import ScratchHome

DIET, MEAT = "I am a vegetarian.", "I am vegetarian for ethical reasons."
LEEDS, PORTO = "I live in Leeds.", "I moved to Porto."


def state(home):
    return sorted(memory.text for memory in home.memory.memories()), home.pending()


@pytest.mark.parametrize(
    ("choice", "old", "new", "left"),
    [("same", DIET, MEAT, [DIET]), ("replace", DIET, MEAT, [MEAT]), ("keep_both", LEEDS, PORTO, [LEEDS, PORTO])],
)
def test_a_choice_lasts_through_a_rebuild_and_an_export_and_can_be_undone(home, remember, choice, old, new, left):
    (memory,) = remember(old)
    card = home.memory.propose(new, author="test")
    assert (*card.replaces, *card.related) == (memory,)
    getattr(home.memory, choice)(card.id)
    assert state(home) == (left, [])
    with home.store.write() as db:
        db.execute("delete from candidates; delete from evidence; delete from wordings; delete from pairs")
    home.run_stages("memory_queue")
    assert state(home) == (left, [])

    other = ScratchHome(home.folder / "other")
    home.memory.export_decisions(home.folder / "export.jsonl")
    other.memory.import_decisions(home.folder / "export.jsonl")
    assert other.memory.propose(new, author="another").status == "approved"
    assert state(other) == (left, [])

    home.memory.undo()
    assert (state(home), home.memory.queue()) == (([old], [new]), [card])


def test_a_card_that_is_the_same_becomes_evidence_for_the_memory(home, remember):
    (memory,) = remember(DIET)
    home.memory.same(home.memory.propose(MEAT, author="test").id, memory[:6])
    assert {evidence.quote for evidence in home.memory.why(memory).evidence} == {DIET, MEAT}


@pytest.mark.parametrize("kept", [LEEDS, PORTO])
def test_the_owner_picks_either_side_of_a_conflict(home, remember, kept):
    ids = dict(zip((LEEDS, PORTO), remember(LEEDS, PORTO), strict=True))
    (card,) = home.memory.queue()
    home.memory.pick(card.id, ids[kept])
    assert state(home) == ([kept], [])
    home.memory.undo()
    assert state(home) == ([LEEDS, PORTO], [PORTO])


def test_to_pick_the_older_side_is_to_say_it_anew(home, remember):
    leeds, _ = remember(LEEDS, PORTO)
    (conflict,) = home.memory.queue()
    card = home.memory.propose("I moved to Ghent.", author="test")
    home.memory.pick(conflict.id, leeds)
    assert home.memory.candidate(card.id).outdated_by == (conflict.id,)


def test_a_choice_needs_a_pending_card_and_a_current_memory(home, remember):
    (memory,) = remember(LEEDS)
    card, other = (home.memory.propose(text, author="test").id for text in ("Sign every commit.", "Squash merges."))
    for choice, ids, cause in [
        (home.memory.same, [card], "No memory is close"),
        (home.memory.replace, [card, other], "not a current memory"),
        (home.memory.keep_both, [memory], "approved already"),
        (home.memory.pick, [card, memory], "no conflict"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            choice(*ids)
