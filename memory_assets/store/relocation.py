"""Pointing a source at the place that its folder or file has moved to."""

import os
from pathlib import Path

from memory_assets.errors import InvalidInputError
from memory_assets.store import registry
from memory_assets.store.registry import Source
from memory_assets.store.session import Session

_TABLES = ("locations", "inbox", "command_log", "command_inbox", "source_files", "problems")


def relocate(db: Session, source: Source, root: Path) -> Source:
    """It keeps its id, and so its notes keep their history and its claims their decisions."""
    moved = source.model_copy(update={"path": str(root)})
    if any((other.kind, other.path) == (moved.kind, moved.path) for other in registry.sources(db)):
        raise InvalidInputError(f"{root} is a source already.", "Name its new place, or `memory remove` the old one.")
    # What is recorded of the old place itself is that it was missing, or the state of its one file.
    for table in ("source_files", "problems"):
        db.execute(f"delete from {table} where source_id = $id and path = $old", id=source.id, old=source.path)
    for table in _TABLES:
        db.execute(
            f"""update {table} set path = $new || path[length($old) + 1:]
                where source_id = $id and (path = $old or starts_with(path, $old || $separator))""",
            id=source.id,
            old=source.path,
            new=moved.path,
            separator=os.sep,
        )
    registry.save_source(db, moved)
    return moved
