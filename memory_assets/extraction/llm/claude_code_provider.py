"""The owner's own `claude` program as a plain model. It signs itself in: we never see its credentials."""

import json
import os
import shutil
import subprocess
import tempfile
from typing import Any

from memory_assets.extraction.errors import (
    ConfigurationError,
    ExtractionError,
    LLMError,
    RateLimitError,
    UnreachableError,
)
from memory_assets.extraction.models import Usage
from memory_assets.extraction.profiles import Profile
from memory_assets.extraction.protocols import Reply, Request

_PLAIN = (
    "--print",
    "--output-format=json",
    "--safe-mode",  # No hooks, plugins or rule files. Unlike --bare, it keeps a subscription's login.
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or `@/some/file` in a transcript would send that file.
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
_OPENING = "The text to work on:\n"
"""Without it, a text that starts with a slash is taken for a command."""


def find_program() -> str:
    if program := shutil.which("claude"):
        return os.path.abspath(program)  # noqa: PTH100 (a link may depend on the name that it is run by)
    raise ConfigurationError("The program `claude` is not on PATH.", "Install Claude Code, or change the provider.")


class ClaudeCodeProvider:
    def __init__(self, profile: Profile) -> None:
        self._program, self._seconds = find_program(), profile.timeout_seconds

    def complete(self, request: Request) -> Reply:
        schema = request.output_schema or request.tool_schema
        arguments = [*_PLAIN, f"--system-prompt={request.system}"]
        arguments += [f"--json-schema={json.dumps(schema)}"] * bool(schema)
        arguments += [f"--model={request.model}"] * bool(request.model)
        result = self._run(arguments, _OPENING + request.user)
        if result.get("is_error") and result.get("subtype") != "error_max_structured_output_retries":
            raise _failure(result.get("api_error_status"), str(result.get("result")))
        used = result.get("usage") or {}
        read = (used.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_creation_", "cache_read_"))
        usage = Usage(input_tokens=sum(read), output_tokens=used.get("output_tokens") or 0)
        if not schema:
            return Reply(text=str(result.get("result")), usage=usage)
        # It reports success even when the model only talked.
        answer = result.get("structured_output")
        return Reply(text=json.dumps(answer), stop="malformed" if answer is None else "complete", usage=usage)

    def _run(self, arguments: list[str], text: str) -> dict[str, Any]:
        # The working folder's path and its repository's state would be sent along, so it is an empty one.
        with tempfile.TemporaryDirectory(prefix="memory-assets-") as folder:
            try:
                printed = subprocess.run(
                    [self._program, *arguments],
                    input=text.encode(),
                    cwd=folder,
                    env=os.environ | _VARIABLES,
                    capture_output=True,
                    timeout=self._seconds,
                    check=False,
                ).stdout
            except subprocess.TimeoutExpired:
                raise LLMError("`claude` did not answer in time.", "Raise timeout_seconds.", transient=True) from None
            except OSError as error:
                raise ConfigurationError(f"`claude` cannot be run: {error.strerror}.", "Install it again.") from None
        try:
            parsed = json.loads(printed)
            # With the owner's `verbose` setting it prints every message, and the result is the last.
            return dict(parsed[-1] if isinstance(parsed, list) else parsed)
        except (ValueError, TypeError, IndexError):
            raise ConfigurationError(
                "`claude` gave no result.", "Run `claude update`, and check that `claude -p hello` answers."
            ) from None


def _failure(status: int | None, said: str) -> ExtractionError:
    """What it said is not repeated, since a server's error may echo the request."""
    said = said.lower()
    if status in (401, 403) or "/login" in said:
        return ConfigurationError("`claude` is not signed in, or its login was refused.", "Run `claude`, then /login.")
    if status in (402, 429) or "credit balance" in said or "usage limit" in said:
        cause = "`claude` has reached a limit of your plan or account."
        return RateLimitError(cause, "Sync again once it has reset.", transient=False)
    if status == 404:
        return ConfigurationError("`claude` does not know the model.", "Correct `model`, or leave it out.")
    if status is None:
        return UnreachableError("`claude` could not reach its service.", "Check that `claude -p hello` answers.")
    return LLMError(f"`claude` was answered with status {status}.", "Try again later.", transient=status >= 500)
