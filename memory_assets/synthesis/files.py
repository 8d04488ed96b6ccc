"""`memory_files`: one MEMORY.md for each scope."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from memory_assets.config import Home
from memory_assets.review.candidates import list_memories
from memory_assets.review.scopes import published_scopes
from memory_assets.stages.report import Report
from memory_assets.store import Store
from memory_assets.store.files import write_atomically


def memory_file(home: Home, scope: str) -> Path:
    kind, _, name = scope.partition(":")
    return (home.memory / f"{kind}s" / name if name else home.memory / kind) / "MEMORY.md"


def render_scope(store: Store, scope: str) -> str:
    """The text of a scope's MEMORY.md as of now."""
    with store.read() as db:
        memories = list_memories(db, scope)
    lines = [f"- {m.text} ({m.last_said_at.date()}) <!-- memory:{m.id} -->" for m in memories]
    return "\n".join(["<!-- memory-assets:generated -->", f"# Memory: {scope}", "", *lines, ""])


def write_memory_files(store: Store, scopes: Sequence[str] | None = None) -> Report:
    # Reading and writing under one lock keeps a slow renderer from bringing back what was just withdrawn.
    with store.lock("files"):
        with store.read() as db:
            scopes = scopes or published_scopes(db)
        written = sum(write_atomically(memory_file(store.home, s), render_scope(store, s)) for s in scopes)
    return Report(counts=Counter(files_written=written))
