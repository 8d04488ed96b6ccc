"""The database as a file: copied, rewritten and swapped while other processes wait."""

import os
from pathlib import Path

import duckdb

from memory_assets.errors import StoreError
from memory_assets.store.attachments import attach, connect
from memory_assets.store.database import Store


def copy_database(store: Store, target: Path) -> None:
    """Write the live rows into a new file. Unlike a checkpoint or a vacuum, this leaves deleted text behind."""
    discard(target)
    try:
        with connect(store.home) as connection:
            source = attach(store.home.database, "home", writable=False)
            connection.execute(f"{source}; {attach(target, 'copy', writable=True)}; copy from database home to copy")
            connection.execute("checkpoint copy")
    except duckdb.Error as error:
        discard(target)
        raise StoreError(f"The database could not be copied: {error}", "Check that the disk has room.") from error


def rewrite_database(store: Store) -> None:
    draft = store.home.path / "draft.duckdb"
    with store.write() as db:
        db.execute("select 1")  # Opening for writing folds in any log that a killed process left.
    with store.file_access(shared=False):
        copy_database(store, draft)
        swap_in(draft, store.home.database)


def swap_in(draft: Path, database: Path) -> None:
    """Put a complete file in the database's place. The caller holds the exclusive lock."""
    with draft.open("rb") as handle:
        os.fsync(handle.fileno())
    draft.replace(database)
    # DuckDB refuses a log that belongs to another file, so a crash between these two lines loses nothing silently.
    Path(f"{database}.wal").unlink(missing_ok=True)


def discard(file: Path) -> None:
    for leftover in (file, Path(f"{file}.wal")):
        leftover.unlink(missing_ok=True)
