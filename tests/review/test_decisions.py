from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from memory_assets import Memory
from memory_assets.errors import ConflictError, InvalidInputError, NotFoundError
from memory_assets.review.queue import refresh_queue

LEEDS, CATS, PNPM = "I live in Leeds.", "I am allergic to cats.", "We use pnpm in this repo."


def texts(home):
    return sorted(memory.text for memory in home.memory.memories())


def as_if_by_a_model(home, assignments):
    """Stand in for another model's facets."""
    with home.store.write() as db:
        db.execute("update analysis_runs set model = 'openai/large'")
        db.execute(f"update facets set {assignments}")


def test_repeats_are_one_card_that_keeps_its_id(home):
    home.say(LEEDS)
    home.run_stages()
    first = home.find("Leeds").id
    home.say(LEEDS, "i live in leeds", "I'm living in Leeds.", ts="2026-04-01T09:00:00Z")
    home.run_stages()
    (card,) = home.memory.queue()
    assert (card.id, card.times_said, card.last_said_at.month) == (first, 4, 4)


def test_a_convention_is_proposed_for_each_workspace_until_they_are_merged(home):
    home.say(PNPM, workspace="/code/shop")
    home.say(PNPM, workspace="/code/blog")
    home.run_stages()
    assert sorted(c.scope for c in home.memory.queue()) == ["workspace:blog", "workspace:shop"]
    home.memory.approve([c.id for c in home.memory.queue() if c.scope == "workspace:blog"])
    home.memory.merge_workspaces("blog", "shop")
    home.run_stages()
    assert home.pending() == []
    assert "pnpm" in (home.path / "memory/workspaces/shop/MEMORY.md").read_text()


@pytest.mark.parametrize(
    ("hint", "scope"),
    [("agent_specific", "agent:jsonl"), ("workspace_specific", "workspace:shop"), ("user_general", "user")],
)
def test_a_corrections_hint_gives_its_scope(home, hint, scope):
    home.say(PNPM, workspace="/code/shop")
    home.run_stages()
    as_if_by_a_model(home, f"type = 'self_correction', scope_hint = '{hint}'")
    refresh_queue(home.store)
    assert home.find("pnpm").scope == scope


@pytest.mark.parametrize(("place", "scope"), [({"workspace": "/code/shop"}, "workspace:shop"), ({}, "user")])
def test_a_decision_belongs_to_the_project_in_whose_session_it_was_made(home, place, scope):
    home.say("We decided to go with Kafka because we need replay.", **place)
    home.run_stages()
    card = home.find("Kafka")
    assert (card.type, card.scope) == ("decision", scope)


def test_a_memory_keeps_its_id_through_corrections_and_undo_walks_back(home):
    home.say(LEEDS)
    home.run_stages()
    id_ = home.find("Leeds").id
    (approval,) = home.memory.approve(id_[:5]).decisions
    (correction,) = home.memory.correct(id_, "I live in York.", scope="private").decisions
    assert correction.link_id == approval.id
    assert [(m.id, m.text, m.scope) for m in home.memory.memories()] == [(id_, "I live in York.", "private")]
    card = home.memory.candidate(id_)
    assert (card.status, card.memory_text, card.correction) == ("corrected", LEEDS, "I live in York.")
    home.memory.undo()
    assert texts(home) == [LEEDS]
    home.memory.undo()
    assert (texts(home), home.pending()) == ([], [LEEDS])
    assert home.column("select action from decisions order by seq") == ["approve", "correct", "undo", "undo"]
    with pytest.raises(NotFoundError):
        home.memory.undo()


def test_a_batch_is_all_or_nothing_and_a_repeat_stores_nothing(home):
    home.say(LEEDS, CATS)
    home.run_stages()
    ids = [card.id for card in home.memory.queue()]
    with pytest.raises(NotFoundError, match="ffffffff"):
        home.memory.approve([*ids, "ffffffff"])
    assert texts(home) == []
    batch = home.memory.approve(ids)
    assert home.memory.approve(ids).decisions == ()
    home.memory.undo(batch.batch_id)
    assert home.pending() == [CATS, LEEDS]


def test_a_card_that_changed_is_not_decided_on(home):
    home.say(LEEDS)
    home.run_stages()
    seen = home.find("Leeds")
    home.memory.reject(seen.id)
    with pytest.raises(ConflictError):
        home.memory.approve(seen.id, versions={seen.id: seen.version})


def test_an_automatic_approval_is_logged_and_stays_undone(home):
    home.say(CATS)
    home.run_stages()
    as_if_by_a_model(home, "confidence = 0.97")
    refresh_queue(home.store, may_approve=False)
    assert texts(home) == []
    refresh_queue(home.store)
    assert home.memory.sql("select actor, rule from decisions") == [
        {"actor": "policy", "rule": "confident, from a conversation"}
    ]
    home.memory.undo(home.find("cats").id)
    refresh_queue(home.store)
    assert (texts(home), home.pending()) == ([], [CATS])


def test_a_rejected_claim_stays_rejected_when_a_new_model_words_the_same_quote_anew(home):
    home.say(CATS)
    home.run_stages()
    home.memory.reject(home.find("cats").id)
    as_if_by_a_model(home, "memory_entry = 'Keep felines away from me.', type = 'self_preference'")
    refresh_queue(home.store)
    assert home.pending() == []


def test_rejecting_one_claim_of_a_sentence_keeps_its_sibling(home):
    home.say(CATS)
    home.run_stages()
    with home.store.write() as db:
        db.execute(
            "insert into facets select * replace ('sibling' as id, 'I own no pets.' as memory_entry) from facets"
        )
    refresh_queue(home.store)
    home.memory.reject(home.find("cats").id)
    refresh_queue(home.store)
    assert home.pending() == ["I own no pets."]


def test_a_replacement_retires_a_memory_only_once_approved_and_undo_restores_it(home):
    home.say("I prefer tabs over spaces.")
    home.run_stages()
    old = home.find("tabs").id
    home.memory.approve(old)
    home.say("I prefer spaces over tabs.", ts="2026-05-01T09:00:00Z")
    home.run_stages()
    (new,) = home.memory.queue()
    assert (new.replaces, texts(home)) == ((old,), ["I prefer tabs over spaces."])
    home.memory.approve(new.id)
    assert "tabs over spaces" not in home.published()
    home.memory.undo()
    assert texts(home) == ["I prefer tabs over spaces."]


def test_typed_text_is_an_event_and_settles_the_same_pending_claim(home):
    home.say(LEEDS)
    home.run_stages()
    home.memory.remember("I live in  Leeds.")
    home.memory.remember(LEEDS)
    assert (texts(home), home.pending()) == ([LEEDS], [])
    assert home.memory.sql("select role, text from events where source = 'typed'") == [{"role": "owner", "text": LEEDS}]


def test_a_proposal_is_queued_under_its_real_author(home):
    card = home.memory.propose(CATS, author="some-agent", origin="agent")
    assert (card.status, card.confidence < 0.7) == ("pending", True)
    assert home.memory.sql("select role, author from events") == [{"role": "assistant", "author": "some-agent"}]
    home.memory.reject(card.id)
    assert home.memory.propose("I have a cat allergy.", author="other").id == card.id


@pytest.mark.parametrize("scope", ["workspace:../../x", "agent:a/b", "workspace:..", ""])
def test_a_scope_cannot_name_a_path(home, scope):
    with pytest.raises(InvalidInputError):
        home.memory.remember(LEEDS, scope=scope)


def test_an_approved_removal_withdraws_its_memory_and_is_no_memory_itself(home):
    home.memory.remember(LEEDS)
    home.run_stages()
    file = home.path / "memory/user/MEMORY.md"
    file.write_text("".join(line for line in file.read_text().splitlines(True) if "Leeds" not in line))
    home.run_stages()
    home.memory.approve(home.find("Forget").id)
    assert texts(home) == []


def test_a_declined_promotion_hides_no_claim_and_can_still_be_approved(home):
    for name in ("shop", "blog", "wiki"):
        home.memory.remember(PNPM, scope=f"workspace:{name}")
    home.run_stages()
    (promotion,) = home.memory.queue()
    home.memory.reject(promotion.id)
    home.say(PNPM, workspace="/code/game")
    home.run_stages()
    assert [card.scope for card in home.memory.queue()] == ["workspace:game"]
    home.memory.approve(promotion.id)
    assert [memory.scope for memory in home.memory.memories()] == ["user"]


def test_a_rejected_claim_stays_rejected_when_its_proposed_scope_changes(home):
    source = home.say(PNPM, workspace="/code/shop")
    home.run_stages()
    home.memory.reject(home.find("pnpm").id)
    home.memory.add("jsonl", source.path, private=True)
    home.run_stages()
    assert home.pending() == []


def test_a_dismissed_claim_is_not_offered_again_and_its_words_are_not_withheld(home):
    source = home.say(CATS)
    home.memory.add("jsonl", source.path, open_to_agents=True)
    home.run_stages()
    cats = home.find("cats").id

    def shown():
        home.run_stages()
        journal = "".join(page.read_text() for page in (home.path / "journal").rglob("*.md"))
        return CATS in journal, CATS in home.memory.timeline("2026-03-10", "2026-03-11", audience="agent").text

    assert home.cli("dismiss", cats[:6]).out.startswith("Dismissed")
    assert shown() == (True, True)
    home.memory.reject(cats)
    assert shown() == (False, False)
    home.memory.dismiss(cats)
    home.say(CATS)
    assert (shown(), home.pending(), texts(home)) == ((True, True), [], [])

    home.memory.export_decisions(home.folder / "export.jsonl")
    other = Memory(home.folder / "other", publish=False)
    other.import_decisions(home.folder / "export.jsonl")
    assert other.candidate(cats).standing == "dismissed"


def test_typed_dates_are_resolved_and_only_taking_the_date_out_makes_a_plan_last(home):
    tomorrow = home.store.today() + timedelta(days=1)
    day = f"{tomorrow.day} {tomorrow:%B %Y}"
    (added,) = home.memory.remember("I am in Oslo tomorrow.").decisions
    assert (added.text, added.expires) == (f"I am in Oslo on {day}.", tomorrow)
    assert home.memory.correct(added.candidate_id, f"Oslo trip: {day}.").decisions[0].expires == tomorrow
    assert home.memory.correct(added.candidate_id, "I often go to Oslo.").decisions[0].expires is None
    assert home.memory.propose("No releases tomorrow.", author="some-agent").expires == tomorrow


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_a_memory_expires_at_midnight_in_the_homes_zone(home, remember, zone):
    """At any time, one of these two zones is on another day than UTC."""
    remember(LEEDS)
    today = datetime.now(ZoneInfo(zone)).date()
    for last_day, held in ((today, [LEEDS]), (today - timedelta(days=1), [])):
        with home.store.write() as db:
            db.set_meta("time_zone", zone)
            db.execute("update decisions set expires = $day", day=last_day)
        assert texts(home) == held
