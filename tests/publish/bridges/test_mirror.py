import sys
import threading
from datetime import timedelta

import pytest

from memory_assets.publish.bridges import ledger, mirror
from memory_assets.publish.bridges.stages import refresh_bridges, sync_bridge
from memory_assets.store import dirty

INVOICES = "Invoices go out on the first Monday."
RELEASES = "Releases are cut from the stable branch."


def decide(home, text, **options):
    return home.memory.remember(text, **{"type": "decision"} | options).decisions[0].candidate_id


def deliver(home):
    """Run both bridges, and return why either has to wait."""
    return sync_bridge(home.store, "mem0").waiting or sync_bridge(home.store, "letta").waiting


@pytest.fixture(params=["mem0", "letta"])
def remote(request):
    return request.getfixturevalue(request.param)


def test_mem0_gets_provenance_and_a_correction_updates_the_same_entry(home, mem0):
    id_ = decide(home, INVOICES, scope="workspace:kiln")
    deliver(home)
    (added,) = mem0.entries()
    home.memory.correct(id_, "Invoices go out on Fridays.")
    deliver(home)
    (updated,) = mem0.entries()

    assert (updated["id"], updated["memory"]) == (added["id"], "CORRECTION: Invoices go out on Fridays.")
    assert updated["metadata"]["decision_id"] == home.memory.candidate(id_).decision_id
    assert {"memory_assets_id": id_, "scope": "workspace:kiln"}.items() <= added["metadata"].items()
    assert [change.action for change in home.memory.bridge_log(id_[:6])] == ["update", "add"]


def test_pending_and_private_claims_stay_at_home(home, remote):
    home.memory.propose("Payroll runs on the 25th.", author="bot", type="decision")
    decide(home, "The rent is paid from the joint account.", scope="private")
    moved = decide(home, RELEASES)
    decide(home, INVOICES)
    deliver(home)
    assert remote.texts() == [INVOICES, RELEASES]

    home.memory.approve(moved, scope="private")
    deliver(home)
    assert remote.texts() == [INVOICES]


@pytest.mark.parametrize("change", ["update decisions set expires = '2020-01-01'", "delete from decisions"])
def test_a_memory_that_goes_without_a_decision_is_deleted(home, letta, change):
    decide(home, INVOICES)
    home.run_stages()
    assert letta.texts() == [INVOICES]
    with home.store.write() as db:
        db.execute(change)
    home.run_stages()
    assert letta.texts() == []


@pytest.mark.parametrize("change", ["add", "update", "delete", "add, then forget"])
def test_a_crash_between_call_and_record_neither_loses_nor_duplicates(home, remote, monkeypatch, change):
    id_ = decide(home, INVOICES)
    if change in ("update", "delete"):
        deliver(home)
        home.memory.correct(id_, RELEASES) if change == "update" else home.memory.forget(id_)

    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger, "log", crash)
        deliver(home)
    if change == "add, then forget":
        home.memory.forget(id_)

    assert deliver(home) is None
    expected = {"add": [INVOICES], "update": [RELEASES]}.get(change, [])
    assert [text.removeprefix("CORRECTION: ") for text in remote.texts()] == expected


def test_an_outage_shows_blocks_nothing_and_is_made_good(home, remote):
    service = getattr(remote, "embeddings", remote)
    service.status = 503
    decide(home, INVOICES)
    home.run_stages()
    home.run_stages()

    assert INVOICES in home.published()
    (warning,) = home.memory.status().warnings
    assert "HTTP 503" in warning and "Invoices" not in warning

    service.status = None
    home.run_stages()
    assert remote.texts() == [INVOICES]
    assert home.memory.status().warnings == ()
    assert [change.outcome.split(":")[0] for change in home.memory.bridge_log()] == ["done", "waiting"]


def test_a_lost_reply_is_found_among_many_passages_of_others(home, letta):
    for number in range(120):
        letta.store(text=f"Note {number}")
    decide(home, INVOICES)
    letta.lose_replies = True
    assert deliver(home)
    letta.lose_replies = False
    assert deliver(home) is None
    assert (letta.texts().count(INVOICES), len(letta.passages)) == (1, 121)


def test_a_call_that_lands_after_its_timeout_is_not_repeated(home, letta, monkeypatch):
    monkeypatch.setattr("memory_assets.publish.bridges.letta.TIMEOUT_SECONDS", 2)
    release, stored, store = threading.Event(), threading.Event(), letta.store
    letta.before_create = lambda text: release.wait() and None
    letta.store = lambda **fields: (store(**fields), stored.set())[0]
    decide(home, INVOICES)
    assert "no answer in time" in deliver(home)
    assert "does not show yet" in deliver(home)
    release.set()
    stored.wait()
    assert deliver(home) is None
    assert (letta.texts(), letta.requests.count("POST")) == ([INVOICES], 1)


def test_one_refused_entry_does_not_hold_up_the_rest(home, letta):
    letta.before_create = lambda text: (422, {}) if text == INVOICES else None
    decide(home, INVOICES)
    decide(home, RELEASES)
    assert "HTTP 422" in deliver(home)
    assert letta.texts() == [RELEASES]


def test_what_is_forgotten_during_a_run_is_not_sent(home, letta):
    decide(home, INVOICES)
    later = decide(home, RELEASES)
    letta.before_create = lambda text: home.memory.forget(later) and None
    deliver(home)
    assert letta.texts() == [INVOICES]


def test_an_entry_deleted_in_mem0_itself_can_still_be_corrected_or_forgotten(home, mem0):
    first, second = decide(home, INVOICES), decide(home, RELEASES)
    deliver(home)
    mem0.visit(lambda memory: memory.delete_all(user_id="owner"))
    home.memory.correct(first, "Invoices go out on Fridays.")
    home.memory.forget(second)
    assert deliver(home) is None
    assert mem0.texts() == ["CORRECTION: Invoices go out on Fridays."]


def test_letta_follows_its_categories_and_an_idle_sync_calls_nobody(home, letta):
    decide(home, INVOICES)
    decide(home, "I like green tea.", type="self_preference")
    home.run_stages()
    assert letta.texts() == [INVOICES]

    refresh_bridges(home.store)
    with home.store.read() as db:
        assert "letta" not in dirty.assets(db)
    assert letta.requests == ["POST"]

    home.configure(letta.settings() + 'categories = ["preference"]')
    home.run_stages()
    assert letta.texts() == ["I like green tea."]


def test_letta_gets_only_the_key_that_was_named(home, letta, monkeypatch):
    monkeypatch.setenv("LETTA_API_KEY", "for-the-cloud")
    home.configure(letta.settings() + 'api_key_env = "LETTA_LOCAL"')
    decide(home, INVOICES)
    deliver(home)
    monkeypatch.setenv("LETTA_LOCAL", "for-this-server")
    decide(home, RELEASES)
    deliver(home)
    assert letta.keys == {None, "Bearer for-this-server"}


def test_hosted_mem0_is_followed_through_its_queue(home, hosted):
    kept, dropped = decide(home, INVOICES), decide(home, RELEASES)
    assert "does not show yet" in deliver(home)
    home.memory.forget(dropped)
    assert deliver(home)
    hosted.work()
    assert deliver(home) is None
    assert (hosted.texts(), hosted.queued) == ([INVOICES], [])

    home.memory.correct(kept, "Invoices go out on Fridays.")
    assert deliver(home) is None
    assert hosted.texts() == ["CORRECTION: Invoices go out on Fridays."]
    hosted.entries.clear()
    home.memory.forget(kept)
    assert deliver(home) is None


def test_an_add_that_the_hosted_queue_lost_is_sent_again(home, hosted, monkeypatch):
    monkeypatch.setattr(mirror, "SETTLING_TIME", timedelta(0))
    decide(home, INVOICES)
    deliver(home)
    hosted.queued.clear()
    deliver(home)
    hosted.work()
    assert deliver(home) is None
    assert hosted.texts() == [INVOICES]


def test_a_missing_extra_key_or_setting_is_named(home, hosted, monkeypatch):
    decide(home, INVOICES)
    monkeypatch.delenv("MEM0_API_KEY")
    assert "MEM0_API_KEY is not set" in deliver(home)
    home.configure("[mem0]")
    assert "[mem0.config.embedder]" in deliver(home)
    monkeypatch.setitem(sys.modules, "mem0", None)
    assert "memory-assets[mem0]" in deliver(home)


def test_a_store_that_another_program_has_open_is_waited_for(home, mem0):
    decide(home, INVOICES)
    assert "already accessed" in mem0.visit(lambda _: deliver(home))
    assert deliver(home) is None
    assert mem0.texts() == [INVOICES]
