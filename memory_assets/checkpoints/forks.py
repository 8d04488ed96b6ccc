"""The command that forks a session, or why there is none."""

import os
import re
import shlex
from typing import NamedTuple

from memory_assets.checkpoints.drift import is_folder
from memory_assets.store import Row

_COMMANDS = {
    "claude-code": "claude --resume {session} --fork-session",
    "codex": "codex fork {session}",
    "gemini": "gemini --session-file {transcript}",
    "opencode": "opencode --session {session} --fork",
}


class Fork(NamedTuple):
    command: str | None
    remark: str
    """Why there is no command, or what to know before running it."""


def fork_at(checkpoint: Row) -> Fork:
    template, session, folder = _COMMANDS.get(checkpoint["source"]), checkpoint["session_id"], checkpoint["first_cwd"]
    if not template:
        return Fork(None, "This agent has no command to fork a session.")
    if not os.path.isfile(checkpoint["path"]):  # noqa: PTH113 (never raises)
        return Fork(None, "The agent no longer has the transcript.")
    if not checkpoint["is_last"]:
        return Fork(None, "The session went on after this turn, and the agent can only fork at its end.")
    if not re.match(r"\w", session) or not session.isprintable():
        return Fork(None, "The session's id cannot be given as an argument.")
    command = template.format(session=shlex.quote(session), transcript=shlex.quote(checkpoint["path"]))
    if is_folder(folder) and folder.isprintable():
        return Fork(f"cd {shlex.quote(folder)} && {command}", "")
    return Fork(command, "The session's folder was not found: run the command where the project is now.")
