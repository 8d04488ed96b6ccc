import json

import pytest

from memory_assets.publish.agents import catalog
from memory_assets.publish.agents.obstacles import additions, obstacles


def found(home):
    (connection,) = home.memory.connections()
    return " ".join(obstacles(connection, home.path))


@pytest.mark.parametrize(
    ("agent", "name", "text", "cause"),
    [
        ("codex", ".codex/AGENTS.override.md", "Mine", "AGENTS.override.md hides the memory"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "`features.hooks` is false"),
        ("claude-code", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude-code", ".claude/settings.json", '{"claudeMdExcludes": ["**/rules/**"]}', "claudeMdExcludes"),
        ("gemini", ".gemini/settings.json", '{"context": {"fileName": "AGENTS.md"}}', "leaves out GEMINI.md"),
        ("gemini", ".gemini/settings.json", '{"mcp": {"allowed": ["db"]}}', "shuts out memory-assets"),
    ],
)
def test_connect_warns_of_what_would_hide_the_memory(home, user, agent, name, text, cause):
    (user / name).parent.mkdir()
    (user / name).write_text(text)
    ran = home.cli("connect", agent, "--yes")
    assert ran.code == 0 and cause in " ".join(ran.err.split())


def test_doctor_fails_for_an_agent_that_will_not_load_the_memory(home, user):
    home.memory.connect("codex")
    home.memory.connect("opencode")
    (user / ".codex/AGENTS.override.md").write_text("Mine")
    findings = {finding.subject: finding for finding in home.memory.doctor()}
    assert findings["agent opencode"].ok
    assert not findings["agent codex"].ok and "AGENTS.override.md" in findings["agent codex"].detail


def test_a_lost_entry_a_broken_file_and_a_moved_python_are_named(home, user, monkeypatch):
    home.memory.connect("claude-code")
    assert found(home) == ""
    settings = json.loads((path := user / ".claude/settings.json").read_text())
    del settings["hooks"]["UserPromptSubmit"]
    path.write_text(json.dumps(settings))
    assert "lost our UserPromptSubmit hook. Run `memory connect claude-code` again" in found(home)
    path.write_text("{")
    assert "not valid JSON" in found(home)

    path.unlink()
    monkeypatch.setattr("sys.executable", str(user / "old/python"))
    home.memory.connect("claude-code")
    assert "old/python, which is gone" in found(home)


def test_codex_is_said_to_need_its_hooks_trusted_until_they_are(home, user):
    assert "trusted them" in " ".join(home.cli("connect", "codex", "--yes").out.split())
    with (user / ".codex/config.toml").open("a") as config:
        for event in ("session_start", "session_end", "user_prompt_submit", "post_tool_use", "stop"):
            config.write(f'[hooks.state."{user}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "sha256:1"\n')
    assert additions(home.memory.connections()[0], home.path) == []


def test_an_agent_connected_before_an_upgrade_is_told_what_is_new(home, user, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(catalog, "_CLAUDE_HOOKS", {"SessionStart": "start", "SessionEnd": "end"})
        home.memory.connect("claude-code")
    assert found(home) == ""
    assert "would now add the UserPromptSubmit hook" in additions(home.memory.connections()[0], home.path)[0]

    assert len(home.memory.connect("claude-code")) == 3
    home.memory.disconnect("claude-code")
    assert list(user.iterdir()) == []
