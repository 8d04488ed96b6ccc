"""Commands in the store: each once, redacted, and apart from the events."""

import pytest

from memory_assets import Memory
from tests.sources.agents.invented import as_lines, claude_tool, claude_user, save

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def session(name="s1"):
    failure = {"content": f"Exit code 1\nbad credentials {KEY}", "is_error": True}
    records = [
        claude_user("u1", "Publish the glaze table"),
        *claude_tool("t1", "Bash", {"command": f"GH_TOKEN={KEY} gh release create"}, **failure),
        *claude_tool("t2", "Bash", {"command": "make publish"}),
    ]
    return [record | {"sessionId": name} for record in records]


def synced(home, name, records):
    save(home.folder / "claude" / f"{name}.jsonl", as_lines(records))
    home.memory.add("claude-code", home.folder / "claude")
    home.run_stages("raw_events", "commands")
    with home.store.read() as db:
        return db.rows("select * from commands order by ts, position")


def test_commands_are_stored_redacted_and_are_no_events(home):
    first, second = synced(home, "s1", session())
    assert (first["command"], first["failed"], first["error"]) == (
        "GH_TOKEN=[REDACTED] gh release create",
        True,
        "bad credentials [REDACTED]",
    )
    assert (second["failed"], second["error"], second["workspace"], second["source"]) == (
        False,
        None,
        "kiln",
        "claude-code",
    )
    assert second["locator"].endswith("s1.jsonl:4")
    assert home.column("select text from events") == ["Publish the glaze table"]
    assert not home.files_holding(KEY)


def test_a_live_command_gets_its_outcome_and_a_fork_adds_nothing(home):
    first, running = synced(home, "s1", session()[:-1])
    assert running["outcome"] == "unknown"
    before = synced(home, "s1", session())
    assert before[0] == first
    assert (before[1]["id"], before[1]["outcome"]) == (running["id"], "succeeded")
    assert synced(home, "s0", session("s0")) == before


@pytest.fixture
def stored(home):
    synced(home, "s1", session())
    return home


def test_commands_are_found_by_their_words_and_closed_to_agents_until_opened(stored):
    stored.run_stages("keyword_index", index=True)

    def found(query, **options):
        return [hit.text.split("\n")[0] for hit in stored.memory.search(query, **options).hits]

    release = "GH_TOKEN=[REDACTED] gh release create"
    assert found("bad credentials", kinds="command") == [release]
    assert found("gh release")[0] == release
    assert found("publish")[0] == "Publish the glaze table"
    assert found("publish", kinds="command", scope="other") == []
    assert found("gh release", audience="agent") == []
    stored.memory.add("claude-code", stored.folder / "claude", open_to_agents=True)
    assert found("gh release", audience="agent")[0] == release


def test_a_purged_command_is_gone_for_good(stored):
    assert stored.files_holding("bad credentials")
    done = stored.memory.purge(matching="bad credentials", erase=True)
    assert (done.events, done.commands) == (0, 1)
    left = synced(stored, "s2", [*session("s2"), claude_user("u2", "Thanks")])
    assert [row["command"] for row in left] == ["make publish"]
    assert not stored.files_holding("bad credentials")


def test_a_backup_and_a_rebuild_keep_commands_whose_transcript_is_gone(stored, tmp_path):
    before = stored.memory.sql("from commands order by id")
    (stored.folder / "claude/s1.jsonl").unlink()
    stored.memory.backup(tmp_path / "backup.zip")
    restored = Memory.restore(tmp_path / "backup.zip", tmp_path / "restored")
    restored.rebuild()
    assert restored.sql("from commands order by id") == before
