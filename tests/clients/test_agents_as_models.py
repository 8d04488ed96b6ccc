"""`provider = "claude-code"` with the real program, and why there is no such provider for Codex."""

import json
import os
import subprocess

import pytest

from memory_assets.extraction import ConfigurationError, MemoryExtractor, ParseError, RateLimitError
from tests.clients.model_server import Call, Refusal
from tests.clients.programs import ClaudeCode, Codex

SAID = "I live in Tromsø."
CLAIM = {
    "message": 1,
    "quote": SAID,
    "type": "fact",
    "memory_entry": SAID,
    "reasoning": "Stated.",
    "confidence": 0.9,
    "category": "fact",
    "scope_hint": None,
    "entities": [],
    "expires": None,
}
FOUND = Call("StructuredOutput", {"claims": [CLAIM], "links": []})


@pytest.fixture
def claude(server, home, monkeypatch):
    """The provider runs `claude` with this process's environment, so that becomes the clean one."""
    agent = ClaudeCode(home.folder / "user", home.folder, server)
    agent.user.mkdir(exist_ok=True)
    for name in list(os.environ):
        monkeypatch.delenv(name)
    # A sync that a hook has started inherits CLAUDECODE.
    for name, value in (agent.environment | {"CLAUDECODE": "1"}).items():
        monkeypatch.setenv(name, value)
    return agent


def extract(text=SAID, **settings):
    return MemoryExtractor(provider="claude-code", types=["fact"], **settings).extract(text)


def test_it_sends_the_text_and_nothing_else_and_leaves_no_trace(claude, server, home):
    home.memory.remember("I write British English.")
    home.memory.connect("claude-code")
    (diary := home.folder / "diary.md").write_text("The diary's first line.")
    (claude.user / ".claude/CLAUDE.md").write_text("A rule of the owner's.")
    server.expect(FOUND)

    result = extract(f"{SAID} See @{diary} for more.", model="claude-test-1")

    assert [memory.content for memory in result.memories] == [SAID] and result.usage.input_tokens >= 900
    sent = json.dumps(server.requests, ensure_ascii=False)
    assert f"@{diary}" in sent and server.requests[0]["model"] == "claude-test-1"
    assert [words for words in ("diary's first line", "British", "rule of the owner's") if words in sent] == []
    tools = {tool["name"] for body in server.requests for tool in body["tools"] if not tool.get("defer_loading")}
    assert tools == {"StructuredOutput"}
    assert not list(claude.user.rglob("*.jsonl"))
    assert not [name for name in ("agent-sessions", "session-end.log") if (home.path / "cache" / name).exists()]


def test_a_reply_in_prose_is_a_failure_even_if_it_holds_json(claude, server):
    server.expect(then='Nothing here. {"claims": [], "links": []}')
    (error,) = extract(max_retries=0).errors
    assert type(error) is ParseError


@pytest.mark.parametrize(
    ("refusal", "kind", "words"),
    [
        (Refusal(401, "authentication_error"), ConfigurationError, "/login"),
        (Refusal(429, "rate_limit_error"), RateLimitError, "limit of your plan"),
    ],
)
def test_a_refused_login_or_a_limit_is_not_retried(claude, server, refusal, kind, words):
    server.expect(then=refusal)
    (error,) = extract().errors
    assert (type(error), len(server.requests)) == (kind, 1) and words in str(error)


def test_with_no_login_it_says_how_to_sign_in(claude, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    server.expect()
    (error,) = extract().errors
    assert "/login" in str(error) and server.requests == []


def test_codex_keeps_tools_and_the_owners_rules_with_every_switch_off(server, home):
    """When this fails, Codex may have become fit to be a provider."""
    agent = Codex(home.folder / "user", home.folder, server)
    (agent.user / ".codex/AGENTS.md").write_text("A rule of the owner's.")
    features = ("hooks", "shell_tool", "apps", "plugins", "goals", "view_image", "image_generation", "sleep_tool")
    settings = ("project_doc_max_bytes=0", "web_search=disabled", "agents.enabled=false")
    switches = [*(f"--disable={name}" for name in features), *(f"--config={setting}" for setting in settings)]
    server.expect()
    command = ["codex", "exec", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", *switches, "-"]
    subprocess.run(command, input=SAID.encode(), cwd=home.folder, env=agent.environment, timeout=120, check=True)
    (turn,) = server.turns
    assert '"name": "exec"' in turn and "apply_patch" in turn and "A rule of the owner's." in turn


def test_a_sync_only_asks_about_cards_and_loses_none_to_a_limit(claude, server, home):
    home.configure('[extraction]\nprovider = "claude-code"\n[review]\nauto_approve = false')
    home.say("I live in Tromsø.", "From now on, always use tabs for indentation.", "What does this regex do?")
    server.expect(then=Refusal(429, "rate_limit_error"))
    home.run_stages()
    cards = home.pending()
    assert len(cards) == 2 and len(server.requests) == 1 and "regex" not in server.turns[0]
    assert "limit of your plan" in " ".join(home.memory.status().warnings)

    server.expect(then=Call("StructuredOutput", {"cards": []}))
    home.run_stages()
    assert (home.pending(), len(server.requests), home.memory.status().warnings) == (cards, 1, ())
