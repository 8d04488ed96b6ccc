"""What a stage tells its caller: progress while it runs, and counts when it ends."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date

ProgressListener = Callable[[str, int, int], None]
"""Called with a label, the steps done and the steps in all."""

_listener: ContextVar[ProgressListener | None] = ContextVar("progress", default=None)


@dataclass
class Report:
    """Counts only: a report ends up in logs and in Dagster, so it never holds the owner's text."""

    rows: dict[date, int] = field(default_factory=dict)
    """The rows that the asset now has on each non-empty day."""
    counts: Counter[str] = field(default_factory=Counter)
    parts: dict[str, dict[date, int]] = field(default_factory=dict)
    """`rows` for each analysis type, from the stage that serves several assets."""
    scopes: dict[str, dict[str, int | str]] = field(default_factory=dict)
    """The path, size and memory count of each scope's MEMORY.md, from the stage that writes them."""
    is_off: bool = False
    """The stage is not configured, so its asset is not materialized."""
    deferred: set[date] = field(default_factory=set)
    """Days that stay dirty, to be tried again by the next sync."""
    waiting: str | None = None
    """Why work was left for later, with the remedy."""


@contextmanager
def listening(listener: ProgressListener | None) -> Iterator[None]:
    """Send the progress of the stages that run inside this block, Dagster's in-process runs included, to a listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def progress(label: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(label, done, total)
