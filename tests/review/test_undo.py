import pytest

from memory_assets.errors import NotFoundError
from tests.web.seeding import add_cards

LEEDS, YORK, TEA = "I live in Leeds.", "I live in York.", "I drink green tea."


def texts(home):
    return sorted(memory.text for memory in home.memory.memories())


def test_an_approval_that_was_since_corrected_is_not_undone_and_says_so(home):
    leeds, tea = add_cards(home, LEEDS, TEA)
    batch = home.memory.approve([leeds, tea]).batch_id
    home.memory.correct(leeds, YORK)

    outcome = home.memory.undo(batch)

    assert ([d.candidate_id for d in outcome.decisions], outcome.kept, texts(home)) == ([tea], (leeds,), [YORK])
    assert outcome.message == (
        f"Undid the approval of “{TEA}” It is pending again. Not undone: the approval of “{LEEDS}”,"
        f" which was later corrected to “{YORK}” Undo the later step first."
    )
    assert home.cli("undo").out == f"Undid the correction of “{YORK}” It is remembered as “{LEEDS}” in user.\n"
    assert home.memory.undo(batch).kept == ()
    assert (texts(home), home.memory.undo(batch).message) == ([], "Nothing changed: that was undone already.")


def test_undoing_the_middle_of_a_chain_of_replacements_brings_no_old_memory_back(home, remember):
    (leeds,) = remember(LEEDS)
    (york,) = add_cards(home, {"text": YORK, "replaces": [leeds]})
    middle = home.memory.approve(york).batch_id
    home.memory.approve(add_cards(home, {"text": "I live in Porto.", "replaces": [york]}))

    assert "later replaced by “I live in Porto.”" in home.memory.undo(middle).message
    assert texts(home) == ["I live in Porto."]
    assert f"“{YORK}” is a memory again." in home.memory.undo().message


def test_a_confirmation_is_a_step_that_undo_takes_back_alone(home, remember):
    (tea,) = remember(TEA)
    for target in (None, tea):
        home.memory.confirm(tea)
        assert home.memory.undo(target).message == f"Undid the confirmation of “{TEA}”"
        assert (texts(home), home.column("select confirmed_at from reinforced_memories")) == ([TEA], [None])
    assert home.memory.undo().message == f"Undid the addition of “{TEA}” It is no longer a memory."
    with pytest.raises(NotFoundError):
        home.memory.undo()


def test_the_audit_trail_names_each_step_for_what_it_did(home, remember):
    (tea,), (leeds,) = remember(TEA), add_cards(home, LEEDS)
    home.memory.correct(tea, TEA, scope="private")
    home.memory.confirm(tea)
    home.memory.forget(tea)
    home.memory.dismiss(leeds)
    home.memory.undo()
    remember(YORK)
    home.memory.undo()

    trail = home.memory.audit_trail()[::-1]

    assert [(batch.action == "undo", batch.kind) for batch in trail] == [
        *((False, kind) for kind in ("add", "move", "confirm", "forget", "dismiss")),
        *((True, "dismiss"), (False, "add"), (True, "add")),
    ]
    assert [batch.kind for batch in trail if batch.in_force] == ["forget"]
    assert trail[1].entries[0].scope_before == "user"
    assert [batch.entries[0].exists for batch in trail[-3:]] == [True, False, False]


def test_undoing_an_outdated_card_leaves_the_newer_memory_as_it_was(home, remember):
    card = home.memory.propose(LEEDS, author="test")
    remember("I moved to Porto.")
    batch = home.memory.approve(card.id).batch_id
    home.memory.forget(card.id)
    assert home.memory.undo(batch).decisions == ()
    home.memory.undo()
    assert home.memory.undo(batch).message == f"Undid the approval of “{LEEDS}” It is pending again."
    assert (texts(home), home.pending()) == (["I moved to Porto."], [LEEDS])


def test_an_approval_says_what_it_retired_and_what_has_already_ended(home, remember):
    (leeds,) = remember(LEEDS)
    ids = add_cards(home, {"text": YORK, "replaces": [leeds]}) + add_cards(home, {"text": TEA, "expires": "2020-01-01"})
    ran = home.cli("approve", *ids)
    assert f"Replaces  {leeds[:8]} {LEEDS}" in ran.out
    assert f"“{TEA}” ended on 2020-01-01" in ran.err
