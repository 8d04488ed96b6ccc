"""Other stages' questions share the cache, the cap and the consent of extraction."""

import pytest
from pydantic import BaseModel

from memory_assets.facets import budget
from memory_assets.facets.question import ask
from tests.facets.chunked_home import ChunkedHome
from tests.llm_server import Fault, LlmServer, Say


class Title(BaseModel):
    title: str


@pytest.fixture
def home(tmp_path):
    home = ChunkedHome(tmp_path / "home")
    home.prompt("title-v1", "Give it a title.")
    return home


@pytest.fixture
def server(home):
    with LlmServer({"title": "Bees"}) as running:
        running.configure(home.store.home.path)
        yield running


def title(home, *event_ids):
    return ask(home.store, "title-v1", "I keep bees.", Title, event_ids)


def test_nothing_is_asked_without_an_llm(home):
    assert title(home) is None


def test_an_answer_is_cached_until_its_prompt_changes(home, server):
    event_id = home.event("I keep bees.")["event_id"]
    assert title(home, event_id) == title(home, event_id) == Title(title="Bees")
    assert home.rows("select event_ids from analysis_runs") == [{"event_ids": [event_id]}]
    home.prompt("title-v1", "Give it a short title.")
    title(home, event_id)
    assert ["short" in request.system for request in server.requests] == [False, True]


@pytest.mark.parametrize("reply", [Fault(500), {"name": "Bees"}, Say({"title": "Be"}, stop="truncated")])
def test_a_failure_gives_none_and_is_not_cached(home, server, reply):
    server.script(reply)
    assert (title(home), title(home)) == (None, Title(title="Bees"))


def test_the_cap_applies(home, server):
    server.configure(home.store.home.path, daily_token_cap=5)
    assert (title(home), server.requests) == (None, [])


def test_one_event_that_must_stay_local_keeps_the_question_from_a_remote_model(home, server, monkeypatch):
    monkeypatch.setattr(budget, "is_loopback", lambda _: False)
    home.source("mail", allow_remote=False)
    allowed, typed, letter = (home.event("text", source=source)["event_id"] for source in ("main", None, "mail"))
    assert (title(home, allowed, letter), title(home, "unknown"), server.requests) == (None, None, [])
    assert title(home, allowed, typed) == Title(title="Bees")
