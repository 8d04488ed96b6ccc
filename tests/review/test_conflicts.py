"""A newer claim that contradicts a memory is proposed as its replacement."""

from datetime import UTC, datetime, timedelta

import pytest

from memory_assets.config import Home
from memory_assets.facets import budget
from memory_assets.review import conflicts
from memory_assets.review.conflicts import find_replacements
from memory_assets.review.similarity import neighbours
from memory_assets.store import Store
from tests.llm_server import Fault, LlmServer

THEN = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(Home(tmp_path_factory.mktemp("home")))


def replaces(store, old, new, *, held_in="user", **fields):
    times = dict.fromkeys(("said_at", "last_said_at", "approved_at"), THEN)
    memory = {"id": "old", "text": old, "scope": held_in, "expires": None, "corrected": False} | times
    claim = {"id": "new", "text": new, "scope": "user", "role": "owner", "expires": None, "replaces": []}
    claim |= {"event_id": "event", "said_at": THEN + timedelta(days=1)} | fields
    return find_replacements(store, {"new": claim}, [memory], neighbours(store, [old, new])) == {"new": ["old"]}


@pytest.mark.parametrize(
    "old, new",
    [
        ("I live in Lisbon.", "I moved to Porto."),
        ("I'm based in New York.", "We’ve just moved from New York to York."),
        ("I live in Lisbon, Portugal.", "I now live in Porto, Portugal."),
        ("I live in leeds.", "I moved to porto last week."),
        ("I live in Spain.", "I relocated to the Netherlands."),
        ("I live in Lisbon.", "I no longer live in Lisbon."),
        ("I work at Harbour Labs.", "I started a new job at Northwind."),
        ("I work at Harbour Labs.", "I work at Northwind Labs now."),
        ("I work as a nurse.", "I now work as a teacher."),
        ("I work as a data engineer.", "I work as a backend engineer."),
        ("My name is Ines.", "My name is Nina."),
        ("My manager is Tom.", "My new manager is Priya."),
        ("My favourite colour is green.", "My favorite colour is blue."),
        ("I use Vim.", "I switched to Zed."),
        ("My editor is VS Code.", "I use Neovim as my main editor."),
        ("Always use npm in this repo.", "We switched from npm to pnpm."),
        ("Use yarn.", "Use pnpm, not npm."),
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("I prefer tea to coffee.", "I prefer coffee to tea."),
        ("I eat meat.", "I don't eat meat anymore."),
        ("Always squash commits.", "Never squash commits."),
    ],
)
def test_these_contradict(store, old, new):
    assert replaces(store, old, new)


@pytest.mark.parametrize(
    "old, new",
    [
        ("I am allergic to peanuts.", "I am allergic to shellfish."),
        ("My sister is Ana.", "My sister is Rita."),
        ("I speak French.", "I speak German."),
        ("I use Python.", "I use Rust."),
        ("I live in Lisbon.", "I live in Portugal."),
        ("I live in Lisbon.", "I live in Lisbon, Portugal."),
        ("I live in Lisbon.", "I live in a small flat."),
        ("I live in Lisbon.", "We moved to Postgres."),
        ("I live in Lisbon.", "My sister moved to Porto."),
        ("I live in Lisbon.", "My sister says that we live in Narnia."),
        ("I live in Lisbon.", "I used to live in Porto."),
        ("I live in Lisbon.", "I moved to Porto in 2009."),
        ("I live in Lisbon.", "I moved to Porto when I was twelve."),
        ("I live in Lisbon.", "If I moved to Porto, I would cycle."),
        ("I live in Lisbon.", "I'm living in Berlin until June."),
        ("I live in Lisbon.", "I don't live in Porto."),
        ("I work at Harbour Labs.", "I work at night."),
        ("I work at Harbour Labs.", "I work at Harbour."),
        ("I work at Harbour Labs.", "I also work for Northwind."),
        ("I work as an engineer.", "I work as a senior engineer."),
        ("My name is Ines.", "My name is Ines Costa."),
        ("I use Zed.", "I use Vim for commit messages."),
        ("I use Zed.", "I don't use Vim."),
        ("Use pnpm.", "Never use npm."),
        ("Use pnpm.", "Use uv."),
        ("Use tabs, not spaces, in Go.", "Use spaces in Python."),
        ("I prefer tea over coffee.", "I prefer coffee over juice."),
    ],
)
def test_these_do_not(store, old, new):
    assert not replaces(store, old, new)


@pytest.mark.parametrize(
    "fields",
    [
        {"said_at": THEN},
        {"said_at": THEN - timedelta(days=1)},
        {"role": "other"},
        {"expires": THEN.date()},
        {"scope": "workspace:tides"},
        {"held_in": "private"},
    ],
)
def test_only_a_later_lasting_claim_of_the_same_scope_replaces(store, fields):
    assert not replaces(store, "I live in Lisbon.", "I moved to Porto.", **fields)


def test_a_move_is_queued_and_retires_the_old_home_only_on_approval(home):
    home.say("I live in Lisbon.", ts="2025-01-10T09:00:00Z")
    home.run_stages("memory_queue")
    home.memory.approve(old := home.find("Lisbon").id)
    home.say("I moved to Porto.")
    home.run_stages("memory_files")
    card = home.find("Porto")
    assert (card.status, card.replaces, "Lisbon" in home.published()) == ("pending", (old,), True)
    home.memory.approve(card.id)
    assert ("Lisbon" in home.published(), "Porto" in home.published()) == (False, True)


@pytest.fixture
def llm(home):
    with LlmServer({"replaces": [1, 7]}) as server:
        server.configure(home.path)
        yield server


def test_an_llm_judges_near_pairs_once(home, llm):
    pair = ("I drive a red Fiat.", "I sold the Fiat and drive a Volvo.")
    assert [replaces(home.store, *pair), replaces(home.store, *pair), len(llm.requests)] == [True, True, 1]
    assert not replaces(home.store, "I drive a red Fiat.", "Sign every commit.")
    assert len(llm.requests) == 1


@pytest.mark.parametrize("reply, expected", [({"replaces": []}, False), (Fault(500), True)])
def test_an_llm_overrules_the_rules_unless_it_fails(home, llm, reply, expected):
    llm.default = reply
    assert replaces(home.store, "I live in Lisbon.", "I live in Alfama.") == expected


def test_the_rules_decide_what_is_private_or_beyond_the_limit(home, llm, monkeypatch):
    monkeypatch.setattr(budget, "is_loopback", lambda _: False)
    assert replaces(home.store, "I live in Lisbon.", "I moved to Porto.", scope="private")
    monkeypatch.undo()
    monkeypatch.setattr(conflicts, "MOST_JUDGED", 0)
    assert replaces(home.store, "I live in Lisbon.", "I moved to Porto.")
    assert llm.requests == []
