"""What released versions made from the example data. Never make these again: add a folder for each new format."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest

from memory_assets import Memory
from tests.conftest import ROOT
from tests.homes import ScratchHome

MEMORIES = {
    ("user", "I prefer short answers with the code first."),
    ("user", "I live in Falmouth, Cornwall."),
    ("user", "I take the ferry to work."),
    ("private", "I am allergic to walnuts."),
    ("workspace:tidewatch", "We use uv in this repo, not pip."),
}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def released(request):
    return request.param


@pytest.fixture
def connected(released, tmp_path, monkeypatch):
    """A user's folder with a synced home and three connected agents, as it is once the package has been upgraded."""
    shutil.unpack_archive(released / "user-folder.zip", tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))

    def moved(text):
        text = text.replace("/home/ines/venv/bin/python", sys.executable).replace("/home/ines/site", str(ROOT))
        return text.replace("/home/ines", str(tmp_path))

    for path in tmp_path.rglob("*"):
        if path.is_file() and not path.is_relative_to(tmp_path / "home"):
            path.write_text(moved(path.read_text()))
    with duckdb.connect(tmp_path / "home" / "memory.duckdb") as db:
        for agent, *columns in db.sql("select agent, home, edits, to_json(made_folders) from connections").fetchall():
            query = "update connections set home = ?, edits = ?, made_folders = ?::json::text[] where agent = ?"
            db.execute(query, [*map(moved, columns), agent])
    return tmp_path


def memories(memory):
    return {(found.scope, found.text) for found in memory.memories()}


def session_start(folder):
    """What the installed start hook gives a session in the example's project."""
    groups = json.loads((folder / ".claude" / "settings.json").read_text())["hooks"]["SessionStart"]
    (command,) = [hook["command"] for group in groups for hook in group["hooks"]]
    event = json.dumps({"cwd": "/home/ines/code/tidewatch"})
    return subprocess.run(command, shell=True, input=event, capture_output=True, text=True, env=os.environ).stdout


def test_a_released_database_opens_whole_and_can_be_derived_again(released, tmp_path):
    with zipfile.ZipFile(released / "database.zip") as archive:
        archive.extractall(tmp_path / "home")
    home = ScratchHome(tmp_path)
    assert home.column("select count(*) from events") == [26]
    assert home.column("select count(*) from decisions") == [8]

    home.memory.rebuild()
    assert memories(home.memory) == MEMORIES
    assert home.find("greyhound").status == "rejected"
    assert "I like maps." in home.pending()
    assert home.memory.why(home.find("Falmouth").id).evidence[0].locator == "/home/ines/vault/About me.md:6"
    assert "Cornwall" in home.published()

    home.say("My locker code is zebra.")
    home.memory.sync(until="raw_events")
    assert home.column("select text from events where text like '%zebra%'") == []


def test_a_released_home_is_searched_and_synced_with_its_decisions_standing(connected):
    home = ScratchHome(connected)
    assert memories(home.memory) == MEMORIES
    assert "ferry" in home.memory.search("how do I get to work", kinds="memory").hits[0].text

    home.memory.sync()
    assert memories(home.memory) == MEMORIES
    assert [home.find(words).status for words in ("greyhound", "I cycle")] == ["rejected", "rejected"]
    assert not [candidate.text for candidate in home.memory.queue() if candidate.origin in ("edit", "removal")]


def test_an_agent_that_a_release_connected_keeps_getting_its_memory(connected):
    assert "We use uv in this repo" in session_start(connected)

    memory = Memory(connected / "home")
    memory.remember("Tide tables are in metres.", scope="workspace:tidewatch")
    memory.remember("I read the shipping forecast.")
    assert "Tide tables are in metres." in session_start(connected)
    for rules in (".claude/rules/memory-assets.md", ".codex/AGENTS.md", ".cursor/rules/memory-assets.mdc"):
        assert "I read the shipping forecast." in (connected / rules).read_text()

    for agent in ("claude-code", "codex", "cursor"):
        memory.disconnect(agent)
    assert [path.name for path in connected.iterdir()] == ["home"]


def test_connecting_again_replaces_a_releases_entries_and_disconnecting_leaves_nothing(connected):
    memory, agents = Memory(connected / "home"), ("claude-code", "codex", "cursor")
    for agent in agents:
        memory.connect(agent, allow_tools=True)
    assert "bridges" not in (connected / ".claude" / "settings.json").read_text()
    assert "We use uv in this repo" in session_start(connected)

    for agent in agents:
        memory.disconnect(agent)
    assert [path.name for path in connected.iterdir()] == ["home"]


def test_a_released_backup_is_restored(released, tmp_path):
    memory = Memory.restore(released / "backup.zip", tmp_path / "home")
    assert memories(memory) == MEMORIES
    assert "Cornwall" in (memory.home / "memory" / "user" / "MEMORY.md").read_text()


def test_a_released_export_is_imported(released, home):
    home.memory.import_decisions(released / "export.jsonl")
    assert memories(home.memory) == MEMORIES
    assert home.find("greyhound").status == "rejected"
