"""One ranking: what is offered, in which order, and what a card shows of its sessions."""

from itertools import product

from memory_assets import QueueFilter
from memory_assets.review.standings import refresh_standings
from tests.sources.agents.invented import as_lines, claude_tool, claude_user, save

RULE = "Always add a changelog entry for every pull request."


def test_a_habit_that_is_also_a_rule_is_one_card_with_the_weight_of_both(home, pending):
    home.say(RULE, "add a changelog entry", "can you add a changelog entry for the pull request?", "I live in Leeds.")
    home.say("please add a changelog entry to the PR")

    first, other, twin = pending()

    assert {first.evidence, twin.evidence} == {"said", "repeated"}
    assert (other.text, other.offered) == ("I live in Leeds.", True)
    assert (first.offered, twin.offered, twin.twin_id) == (True, False, first.id)

    home.memory.dismiss(first.id)
    pending()
    assert [card.id for card in home.memory.queue(QueueFilter(offered=True))] == [other.id]


def test_a_proposal_is_offered_however_unsure_and_counts_no_session_of_the_owners(home):
    card = home.memory.propose("The kiln cools for twelve hours.", author="a script")

    assert (card.offered, card.evidence, card.sessions, card.seen_in) == (True, "said", 1, ())


def test_a_card_that_cannot_stand_alone_shows_the_turn_that_it_answers(home, pending):
    home.say("I have put the helpers into one big module.", role="assistant", thread="s")
    home.say("Never do that again in this repo.", thread="s")
    home.say("Understood.", role="assistant", thread="s")

    (card,) = pending()

    assert (card.standalone, card.turn_before) == (False, "I have put the helpers into one big module.")


def test_two_folders_that_may_be_one_project_share_a_card_until_they_are_kept_apart(home, pending):
    for folder, number in product(("kiln", "kiln-copy"), range(5)):
        name = f"{folder}-{number}"
        records = [claude_user(name, "go on"), *claude_tool(f"{name}-call", "Bash", {"command": "make test"})]
        where = {"sessionId": name, "cwd": f"/code/{folder}"}
        save(home.folder / "claude" / f"{name}.jsonl", as_lines(record | where for record in records))
    home.memory.add("claude-code", home.folder / "claude")
    assert [card.offered for card in pending()] == [True, True]

    for declined, offered in ((False, [True, False]), (True, [True, True])):
        with home.store.write() as db:
            offer = {"key": "/code/kiln-copy", "into_key": "/code/kiln", "reason": "", "declined": declined}
            db.insert("workspace_offers", [offer])
        refresh_standings(home.store)
        assert [card.offered for card in home.memory.queue()] == offered


def test_the_bar_is_higher_for_a_passing_choice_and_lower_for_what_was_said_three_times(home, pending):
    home.say("We decided to use Postgres for the kiln log.", workspace="/code/kiln")
    [card] = pending()

    def is_offered(type_, sessions, confidence):
        with home.store.write() as db:
            db.execute("update candidates set type = $type, confidence = $sure", type=type_, sure=confidence)
            db.execute("delete from standings")
            db.insert("standings", [{"candidate_id": card.id, "sessions": sessions}])
        return home.memory.candidate(card.id).offered

    assert [is_offered("decision", sessions, 0.6) for sessions in (1, 2)] == [False, True]
    assert is_offered("workspace_convention", 1, 0.6)
    assert [is_offered("workspace_convention", sessions, 0.3) for sessions in (2, 3)] == [False, True]
