"""A newer claim that contradicts a memory is offered as its replacement, against the memories as they stand."""

from datetime import UTC, datetime

import pytest

from memory_assets.facets import budget
from memory_assets.review import conflicts
from memory_assets.review.pairs import comparison
from memory_assets.review.pairs.verdicts import Judgement
from tests.llm_server import Fault

LEEDS, PORTO, GHENT = "I live in Leeds.", "I moved to Porto.", "I moved to Ghent."
JOB = "I work in Leeds at Halden Labs."


def texts(home):
    return sorted(memory.text for memory in home.memory.memories())


def offer(home, *claims, **options):
    return [home.memory.propose(claim, author="test", **options) for claim in claims]


def test_a_move_retires_the_old_home_only_on_approval_and_again_after_an_undo(home):
    home.say("I live in Lisbon.", ts="2025-01-10T09:00:00Z")
    home.say(PORTO)
    home.run_stages("memory_queue")
    home.memory.approve(old := home.find("Lisbon").id)
    card = home.find("Porto")
    assert (card.status, card.replaces, card.related, texts(home)) == ("pending", (old,), (), ["I live in Lisbon."])
    home.memory.approve(card.id)
    home.memory.undo()
    assert home.find("Porto") == card
    home.memory.approve(card.id)
    assert ("Lisbon" in home.published(), "Porto" in home.published()) == (False, True)


@pytest.mark.parametrize("steps", [[[0], [1]], [[1], [0]], [[1, 0]]], ids=["in order", "newer first", "at once"])
def test_of_two_moves_the_newer_stands_however_they_are_approved(home, remember, steps):
    remember(LEEDS)
    cards = offer(home, PORTO, GHENT)
    outcomes = [home.memory.approve([cards[number].id for number in step]) for step in steps]
    assert (texts(home), home.pending()) == ([GHENT], [])
    assert bool(outcomes[-1].warnings) == (steps[-1] == [0])
    for _ in steps:
        home.memory.undo()
    assert (texts(home), home.pending()) == ([LEEDS], [GHENT, PORTO])


@pytest.mark.parametrize("name", [f"{datetime.now(UTC):%Y-%m-%d}.md", "2021-05-04.md"], ids=["today", "old"])
def test_a_sentence_in_a_note_is_as_new_as_its_writing(home, remember, name):
    if name.startswith("2021"):
        home.note(name, "Rain all day.\n")
        home.run_stages("memory_queue")
    (old,) = remember(LEEDS)
    home.note(name, f"Rain all day.\n\n{PORTO}\n")
    home.run_stages("memory_queue")
    assert home.find("Porto").replaces == (old,)


def test_only_a_lasting_claim_of_the_same_scope_replaces_and_none_shows_what_is_private(home, remember):
    (old,) = remember(LEEDS)
    remember("I live in York.", scope="private")
    cards = [*offer(home, "I moved to Porto in 2009."), *offer(home, GHENT, scope="workspace:tides")]
    assert [(card.replaces, card.related) for card in cards] == [((), (old,))] * 2


def test_typing_a_contradiction_or_a_duplicate_warns(home, remember):
    leeds, cats = remember(LEEDS, "I am allergic to cats.")
    (repeat,) = home.memory.remember("I have a cat allergy.").warnings
    (clash,) = home.memory.correct(cats, PORTO).warnings
    assert (f"repeat memory {cats[:8]}" in repeat, f"contradict memory {leeds[:8]}" in clash) == (True, True)
    assert [(card.origin, card.text) for card in home.memory.queue()] == [("conflict", PORTO)]


def test_a_card_corrected_into_another_claim_retires_nothing(home, remember):
    remember(LEEDS)
    home.memory.correct(offer(home, PORTO)[0].id, "My sister moved to Porto.")
    assert texts(home) == [LEEDS, "My sister moved to Porto."]


@pytest.mark.parametrize("is_approved", [False, True], ids=["pending", "history"])
def test_an_outdated_claim_stays_history_unless_it_is_corrected_into_another(home, remember, is_approved):
    (card,) = offer(home, LEEDS)
    (newer,) = remember(PORTO)
    first = home.memory.approve(card.id) if is_approved else None
    (warning,) = home.memory.correct(card.id, "I live in York.").warnings
    assert ("history only" in warning, texts(home), home.pending()) == (True, [PORTO], [])
    if first:
        assert home.memory.undo(first.batch_id).message == (
            f"Not undone: the approval of “{LEEDS}”, which was later corrected to “I live in York.”"
            " Undo the later step first."
        )
    assert home.memory.undo(newer).message.startswith("Undid the correction")
    assert texts(home) == [PORTO]
    home.memory.correct(card.id, "My sister lives in York.")
    assert texts(home) == [PORTO, "My sister lives in York."]


@pytest.mark.parametrize("at_once", [False, True])
def test_a_card_retires_only_the_likeliest_memory_and_its_rivals(home, monkeypatch, at_once):
    judge = comparison.judge
    guesses = {(JOB, PORTO): Judgement("replaces", 0.41), (JOB, LEEDS): Judgement("different", 0)}
    monkeypatch.setattr(comparison, "judge", lambda a, b: guesses.get((a, b)) or guesses.get((b, a)) or judge(a, b))
    job, leeds, porto = (card.id for card in offer(home, JOB, LEEDS, PORTO))
    assert len(home.memory.sql("select * from pairs where chance between 0.4099 and 0.4101")) == 2
    if not at_once:
        home.memory.approve([job, leeds])
        assert (home.find("Porto").replaces, home.find("Porto").related) == ((leeds,), (job,))
    home.memory.approve([job, leeds, porto] if at_once else porto)
    assert texts(home) == [PORTO, JOB]


def test_a_second_conflict_leaves_the_first_card_and_all_can_be_settled(home, remember):
    remember(LEEDS, PORTO)
    (first,) = home.memory.queue()
    remember(GHENT)
    cards = [card.id for card in home.memory.queue()]
    assert (len(cards), first.id in cards) == (2, True)
    assert len(home.memory.approve(cards).decisions) == 1
    home.memory.approve([card.id for card in home.memory.queue()])
    assert (texts(home), home.pending()) == ([GHENT], [])


def test_remembering_a_first_wording_again_leaves_its_correction(home, remember):
    (first,) = remember(LEEDS)
    home.memory.correct(first, "I live in York.")
    outcome = home.memory.remember(LEEDS)
    assert (texts(home), len(outcome.warnings)) == ([LEEDS, "I live in York."], 1)
    assert home.pending() == [LEEDS]


def test_what_a_correction_overturned_is_news_when_said_again(home, remember):
    (first,) = remember(LEEDS)
    home.memory.correct(first, "I live in York.")
    (card,) = offer(home, LEEDS)
    assert (card.status, card.replaces) == ("pending", (first,))


@pytest.mark.parametrize("reply, replaced", [({"replaces": []}, 0), ({"replaces": [1]}, 1), (Fault(500), 1)])
def test_an_llm_overrules_the_pair_model_unless_it_fails(home, remember, llm, reply, replaced):
    llm.default = reply
    remember(LEEDS)
    assert len(offer(home, "I live in Headingley.")[0].replaces) == replaced


def test_an_llm_is_asked_once_and_only_about_doubts_that_it_may_see(home, remember, llm, monkeypatch):
    llm.default = {"replaces": [1]}
    remember(LEEDS)
    offer(home, PORTO, "Sign every commit.")
    assert len(llm.requests) == 1
    monkeypatch.setattr(budget, "is_loopback", lambda _: False)
    assert offer(home, GHENT, scope="private")[0].replaces
    monkeypatch.undo()
    monkeypatch.setattr(conflicts, "MOST_ASKED", 0)
    assert offer(home, "I moved to Graz.")[0].replaces
    assert len(llm.requests) == 1
