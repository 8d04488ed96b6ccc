"""What the owner is told when workers cannot be used."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.scale_out.history import PASSWORD, use_broker, write_history

needs_extra = pytest.mark.skipif(not find_spec("dagster_celery"), reason="the celery extra is not installed")


def test_workers_without_a_broker_say_what_to_add(home):
    ran = home.cli("workers")
    assert (ran.code, "Add a [celery] table" in ran.err) == (1, True)


def test_a_missing_extra_is_named(home, monkeypatch):
    use_broker(home.path)
    monkeypatch.setitem(sys.modules, "dagster_celery", None)
    ran = home.cli("workers")
    assert (ran.code, "Install memory-assets[celery]" in ran.err) == (1, True)


@needs_extra
@pytest.mark.parametrize("url", ["", "127.0.0.1", "redis://", f"redis://:{PASSWORD}@127.0.0.1:port"])
def test_a_bad_url_is_refused_without_showing_it(home, url):
    home.configure(f'[celery]\nbroker = "{url}"')
    ran = home.cli("workers")
    assert (ran.code, "is not a Redis URL" in ran.err, PASSWORD in ran.err) == (1, True, False)


@needs_extra
def test_another_projects_celery_setting_is_not_followed(home, monkeypatch):
    use_broker(home.path)
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    assert "CELERY_BROKER_URL would send" in home.cli("workers").err


@needs_extra
def test_a_sync_that_cannot_reach_the_broker_says_so_and_does_the_work(home):
    port = use_broker(home.path)
    home.memory.add("jsonl", write_history(home.folder / "history.jsonl", 10))
    home.run_stages("thread_chunks", "daily_chunks")
    summary = home.memory.sync(until="facets")
    assert summary.chunks_extracted == 10
    (message,) = summary.waiting
    assert f"127.0.0.1:{port} cannot be reached" in message
    assert PASSWORD not in message


def test_without_the_setting_a_backfill_imports_nothing_of_celery(home):
    home.memory.add("jsonl", write_history(home.folder / "history.jsonl", 10))
    home.run_stages("thread_chunks", "daily_chunks")
    script = """
import sys
from memory_assets import Memory
print(Memory(sys.argv[1]).sync(until="facets").chunks_extracted)
print(*{"celery", "dagster_celery", "kombu", "redis"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script, home.path], text=True).split() == ["10"]
