"""Compaction, promotion and conflicts between memories: all are candidates, and none bypasses the gate."""

import pytest

from tests.llm_server import Fault

SIMILAR = [
    "Write commit messages in the imperative mood.",
    "Commit messages should be short and in the imperative mood.",
    "Use the imperative mood for commit messages.",
]
FOURTH = "Keep commit messages imperative."
ALLERGIES = ["I am allergic to peanuts.", "I am allergic to tree nuts.", "I am allergic to walnuts."]


def texts(home, scope=None):
    return sorted(memory.text for memory in home.memory.memories(scope))


def test_three_similar_memories_prompt_one_that_can_be_approved_and_undone(home, remember, pending):
    ids = remember(*SIMILAR[:2])
    assert pending() == []
    ids += remember(SIMILAR[2])
    (card,) = pending()
    assert (card.text, card.origin, set(card.replaces)) == (SIMILAR[1], "synthesis", set(ids))
    assert texts(home) == sorted(SIMILAR)
    home.memory.approve(card.id)
    assert (pending(), texts(home)) == ([], [SIMILAR[1]])
    assert {part.id for part in home.memory.why(card.id).parts} == set(ids)
    assert home.column("select times_said from reinforced_memories") == [3]
    home.memory.undo()
    assert ([again.id for again in pending()], texts(home)) == ([card.id], sorted(SIMILAR))


def test_a_fourth_joins_an_open_proposal_but_does_not_revive_a_rejected_one(home, remember, pending):
    remember(*SIMILAR)
    home.memory.reject(pending()[0].id)
    (fourth,) = remember(FOURTH)
    assert pending() == []
    home.memory.undo(home.column("select candidate_id from decisions where action = 'reject'")[0])
    (card,) = pending()
    assert (len(card.replaces), fourth in card.replaces) == (4, True)


def test_a_proposal_goes_when_a_part_is_forgotten(home, remember, pending):
    ids = remember(*SIMILAR)
    assert pending()
    home.memory.forget(ids[1])
    assert (pending(), home.column("from proposals")) == ([], [])


def test_a_list_of_different_things_is_not_reduced_to_one_of_them(remember, pending):
    remember(*ALLERGIES)
    assert pending() == []


def test_an_llm_words_the_general_statement_once(remember, pending, llm):
    general = "I am allergic to peanuts and to tree nuts such as walnuts."
    llm.default = lambda request: {"statement": general} if "statement" in request.system else {"replaces": []}
    remember(*ALLERGIES)
    assert [card.text for card in pending()] == [general]
    asked = len(llm.requests)
    assert ([card.text for card in pending()], len(llm.requests)) == ([general], asked)


@pytest.mark.parametrize("reply, expected", [({"statement": None, "replaces": []}, []), (Fault(500), [SIMILAR[1]])])
def test_an_llm_may_decline_and_its_failure_falls_back(remember, pending, llm, reply, expected):
    llm.default = reply
    remember(*SIMILAR)
    assert [card.text for card in pending()] == expected


def test_what_holds_in_several_places_is_proposed_for_the_user_scope(home, remember, pending):
    remember("Sign every commit in this repo.", scope="workspace:tides")
    remember("Sign every commit.", scope="agent:codex")
    (card,) = pending()
    assert (card.text, card.scope, texts(home, "user")) == ("Sign every commit.", "user", [])
    home.memory.approve(card.id)
    assert (pending(), texts(home), texts(home, "user")) == ([], [card.text], [card.text])


def test_private_memories_feed_only_private_proposals(remember, pending):
    remember(SIMILAR[0], scope="workspace:tides")
    private = remember(*SIMILAR, scope="private")
    assert [(card.scope, set(card.replaces)) for card in pending()] == [("private", set(private))]


def test_two_memories_that_disagree_are_put_to_the_owner(home, remember, pending):
    remember("I live in Lisbon.", "I moved to Porto.")
    (card,) = pending()
    assert (card.text, len(card.replaces), len(texts(home))) == ("I moved to Porto.", 2, 2)
    home.memory.reject(card.id)
    assert (pending(), len(texts(home))) == ([], 2)
    home.memory.undo()
    home.memory.approve(pending()[0].id)
    assert (pending(), texts(home)) == ([], ["I moved to Porto."])
