"""What a search for checkpoints returns."""

from datetime import datetime
from typing import Literal

from memory_assets.models import Frozen

FileState = Literal["unchanged", "changed", "deleted", "unknown"]
Basis = Literal["transcript", "git", "clock"]


class CheckpointFile(Frozen):
    """A file in the session's context, compared with the working tree just now."""

    path: str
    """Relative to the session's folder if it lies inside it."""
    action: Literal["read", "edited"]
    state: FileState
    basis: Basis | None
    """What shows that: the content in the transcript, git history, or the time at which the file was last written."""


class Checkpoint(Frozen):
    """The best turn of one session. For an agent, a closed source's has only numbers, advice and the fork command."""

    id: str
    """The event of the turn's last reply."""
    source: str
    session_id: str
    turn: int
    turns: int
    """The number of the session's last turn."""
    time: datetime
    score: float
    relevance: float
    freshness: float | None
    """The unchanged share of the files whose state is known; None if that of none is."""
    quality: float
    room: float | None
    """The share of the context window that is left; None if the transcript does not say."""
    feedback: Literal["thanks", "continued", "none", "interrupted", "correction"]
    context_tokens: int | None
    explanation: str
    advice: Literal["fork", "fresh"]
    reason: str
    fork_command: str | None
    """For a POSIX shell. None where the agent cannot fork at this turn."""
    unreviewed: bool = True
    """The fields below are raw history, not approved memories."""
    title: str | None = None
    """The session's title, else its first goal if that was another."""
    goal: str | None = None
    summary: str | None = None
    """By the LLM, if one is set. Never given to an agent, since a paraphrase cannot be masked."""
    workspace: str | None = None
    cwd: str | None = None
    branch: str | None = None
    locator: str | None = None
    files: tuple[CheckpointFile, ...] = ()
    drifted: tuple[str, ...] = ()
    """The paths of the files that are changed or deleted."""
    brief: str | None = None
    """A hand-off to paste into a new session."""
