"""From a turn's relevance and the state of its files to a score, its explanation and advice."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from memory_assets.checkpoints.forks import Fork, fork_at
from memory_assets.checkpoints.relevance import Relevant
from memory_assets.checkpoints.results import Checkpoint, CheckpointFile, FileState
from memory_assets.store import Row

# The share of the score that each factor can take away. What is unknown counts as a half. Room only breaks ties.
FRESHNESS, QUALITY = 0.35, 0.15
UNKNOWN = 0.5
MIN_ROOM = 0.1
LOOSELY_RELATED = 0.35
CLAUDE_WINDOWS = (200_000, 1_000_000)
"""Claude Code does not record the size of its window, so the smallest that fits is assumed."""

_FEEDBACK = {
    "thanks": "you were pleased",
    "continued": "you carried on",
    "none": "nothing followed",
    "interrupted": "you interrupted it",
    "correction": "you corrected it",
}


def assess(turn: Relevant, files: Sequence[CheckpointFile], stale_below: float, zone: tzinfo) -> Checkpoint:
    """A checkpoint without any of the session's text."""
    row, states = turn.row, Counter(file.state for file in files)
    known = len(files) - states["unknown"]
    freshness = states["unchanged"] / known if known else None
    likely_fresh = (states["unchanged"] + UNKNOWN * states["unknown"]) / len(files) if files else UNKNOWN
    room, fork = _room(row), fork_at(row)
    factors = ((FRESHNESS, likely_fresh), (QUALITY, row["quality"]))
    objection = _objection(turn.relevance, freshness, stale_below, room, fork)
    counted = ", ".join(f"{count} {state}" for state, count in sorted(states.items())) or "no files"
    return Checkpoint(
        id=row["event_id"],
        time=row["ts"].astimezone(zone),
        score=round(turn.relevance * math.prod(1 - weight * (1 - value) for weight, value in factors), 4),
        relevance=round(turn.relevance, 4),
        freshness=freshness,
        room=room,
        explanation=f"relevance {turn.relevance:.0%} · freshness {_percent(freshness)} ({counted})"
        f" · quality {row['quality']:.0%} ({_FEEDBACK[row['feedback']]}) · room {_percent(room)}",
        advice="fresh" if objection else "fork",
        reason=objection or f"{_assurance(states, known)} {fork.remark}".strip(),
        fork_command=fork.command,
        **{name: row[name] for name in ("source", "session_id", "turn", "turns", "quality", "feedback")},
        context_tokens=row["context_tokens"],
    )


def _room(row: Row) -> float | None:
    used, window = row["context_tokens"], row["context_window"]
    if used and not window and row["source"] == "claude-code":
        window = next((size for size in CLAUDE_WINDOWS if size >= used), used)
    return round(max(1 - used / window, 0), 4) if used and window else None


def _objection(
    relevance: float, freshness: float | None, stale_below: float, room: float | None, fork: Fork
) -> str | None:
    if freshness is not None and freshness < stale_below:
        return f"Too much has changed: freshness is {freshness:.0%}, and the threshold {stale_below:.0%}."
    if relevance < LOOSELY_RELATED:
        return "It is only loosely related to the task."
    if not fork.command:
        return fork.remark
    if room is not None and room < MIN_ROOM:
        return "Its context window is nearly full."
    return None


def _assurance(states: Counter[FileState], known: int) -> str:
    if not states:
        return "The transcript names no files that could have changed."
    if not known:
        return "Whether its files have changed is unknown."
    if states["unchanged"] < known:
        return "Have the agent read the drifted files again."
    return "No file is known to have changed." if states["unknown"] else "Its files are as the session left them."


def _percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.0%}"
