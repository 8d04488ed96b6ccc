"""One shell command of an agent, from the call to what came of it."""

from dataclasses import dataclass

from memory_assets.models import Command, Outcome
from memory_assets.sources.reading.remotes import remote_shown
from memory_assets.sources.reading.shell_output import error_excerpt, hides_status, shows_failure
from memory_assets.sources.reading.times import time_or_none


@dataclass
class ShellCall:
    """A command in the making. It keeps no output but the excerpt of an error."""

    external_id: str
    thread_id: str
    command: str
    time: object
    line: int | None
    cwd: str
    remote: str
    outcome: Outcome = "unknown"
    exit_code: int | None = None
    error: str = ""
    remote_seen: str | None = None

    def exited(self, code: int | None, output: str, *, failed: bool = False) -> None:
        """It ran to its end. Some agents say that it `failed` without saying with which code."""
        if code or failed:
            self.outcome = "failed"
        else:
            is_masked = hides_status(self.command) and shows_failure(self.command, output)
            self.outcome = "masked" if is_masked else "succeeded"
        self.exit_code = code if code is None or abs(code) < 2**31 else None
        self.error = "" if self.outcome == "succeeded" else error_excerpt(output)
        self.remote_seen = remote_shown(self.command, output, self.cwd)

    def printed(self, output: str) -> None:
        """The transcript has its output, but not how it ended."""
        self.remote_seen = remote_shown(self.command, output, self.cwd)
        if shows_failure(self.command, output):
            self.outcome, self.error = "masked", error_excerpt(output)

    def blocked(self, reason: str) -> None:
        """A hook or a standing rule kept it from running."""
        self.outcome, self.error = "blocked", error_excerpt(reason)

    def stopped(self) -> None:
        """The owner refused or interrupted it, or the agent called it off. That says nothing about the command."""
        self.outcome, self.exit_code, self.error = "stopped", None, ""

    def record(self, position: int) -> Command:
        return Command(
            external_id=self.external_id,
            thread_id=self.thread_id,
            command=self.command,
            ts=time_or_none(self.time),
            position=position,
            line=self.line,
            cwd=self.cwd or None,
            remote=self.remote or None,
            remote_seen=self.remote_seen,
            outcome=self.outcome,
            exit_code=self.exit_code,
            error=self.error or None,
        )
