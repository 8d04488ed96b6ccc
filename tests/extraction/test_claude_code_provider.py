"""A script stands in for `claude`, with the results that the real one gives in `tests/clients`."""

import json
import shlex
from types import SimpleNamespace

import pytest

from memory_assets import MemoryAssetsError
from memory_assets.extraction import ConfigurationError, LLMError, MemoryExtractor, ParseError, RateLimitError
from tests.llm_server import claim, claims

SAID = "I live in Tromsø."
FOUND = {"structured_output": claims(claim(SAID)), "usage": {"input_tokens": 5, "cache_read_input_tokens": 70}}


@pytest.fixture
def claude(tmp_path, monkeypatch):
    """Put a `claude` that prints this result alone on PATH. It notes what it is given in `calls`."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(result):
        note = f'{{ echo "$CLAUDE_CODE_DISABLE_ATTACHMENTS $*"; /bin/cat; }} >> {shlex.quote(str(folder))}/calls'
        (folder / "claude").write_text(f"#!/bin/sh\n{note}\nprintf %s {shlex.quote(json.dumps(result))}\n")
        (folder / "claude").chmod(0o755)
        return folder / "calls"

    return install


def extract():
    return MemoryExtractor(provider="claude-code", max_retries=0).extract(SAID)


@pytest.mark.parametrize("result", [FOUND, [{"type": "system"}, FOUND]], ids=["plain", "verbose"])
def test_the_structured_output_becomes_a_memory(claude, result):
    calls = claude(result)
    found = extract()
    assert ([memory.content for memory in found.memories], found.usage.input_tokens) == ([SAID], 75)
    attachments_off, *arguments = calls.read_text().partition(" --system-prompt=")[0].split()
    assert attachments_off == "1" and "--json-schema={" in calls.read_text()
    assert {"--tools=", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"} <= set(arguments)


@pytest.mark.parametrize(
    ("result", "kind"),
    [
        ({"is_error": False, "result": json.dumps(claims())}, ParseError),
        ({"is_error": True, "subtype": "error_max_structured_output_retries"}, ParseError),
        ({"is_error": True, "subtype": "success", "api_error_status": 401}, ConfigurationError),
        ({"is_error": True, "subtype": "success", "api_error_status": 429}, RateLimitError),
        ({"is_error": True, "api_error_status": 400, "result": "Credit balance is too low"}, RateLimitError),
        ({"is_error": True, "api_error_status": 529, "result": SAID}, LLMError),
        ("error: unknown option", ConfigurationError),
    ],
)
def test_each_failure_has_its_kind_and_quotes_nothing(claude, result, kind):
    claude(result)
    (error,) = extract().errors
    assert type(error) is kind and error.remedy and "Tromsø" not in str(error)


def test_a_missing_program_is_named(claude):
    assert "not on PATH" in str(extract().errors[0])


def test_a_local_address_cannot_make_it_pass_for_a_local_model(home):
    home.configure('[extraction]\nprovider = "claude-code"\nbase_url = "http://localhost:1"')
    with pytest.raises(MemoryAssetsError, match="base_url"):
        home.memory.sync()


def test_init_offers_it_and_only_a_yes_at_a_terminal_turns_it_on(claude, home, monkeypatch):
    home.configure("[review]\nbatch = 7  # mine\n[extraction]\nstrategy = 'prompt'\nread_locally = false\n")
    home.say("ok")
    assert "claude" not in home.cli("init").out
    calls = claude(FOUND)
    for arguments, typed, is_terminal in [
        (["--yes"], "y\n", True),
        ([], "y\n", False),
        ([], "\n", True),
        ([], "y\n", True),
    ]:
        assert home.memory.settings.extraction.provider == "local"
        monkeypatch.setattr("sys.stdin", SimpleNamespace(readline=typed.__str__, isatty=is_terminal.__bool__))
        offer = " ".join(home.cli("init", *arguments).out.split())
        assert "send Anthropic" in offer and "24 calls" in offer and "plan's limits" in offer
    assert home.memory.settings.extraction.provider == "claude-code" and not calls.exists()
    chosen = home.memory.settings.extraction
    assert (chosen.strategy, chosen.reading.provider) == ("structured_output", "local")
    assert "batch = 7  # mine" in (home.path / "config.toml").read_text()
