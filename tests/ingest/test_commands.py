"""Commands in the store: each once, redacted, and apart from the events."""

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
    home.run_stages("raw_events")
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
