"""Another program's live SQLite file, read with its WAL and left exactly as it was."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memory_assets.errors import UnavailableError
from memory_assets.sources.reading.text import clean

_ATTEMPTS = 3
_COPY_UP_TO_BYTES = 256 * 1024 * 1024


@contextmanager
def open_sqlite(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that sees every committed row.

    Even `mode=ro` creates `-wal` and `-shm` files and marks its place in the latter, so a database with
    a log is read from a private copy. Only one too large to copy, and open elsewhere, is joined as a reader.
    """
    path = path.resolve()
    path.open("rb").close()  # SQLite would not say whether the file is missing or forbidden.
    before = _state(path)
    if len(before) == 1:
        with _connect(path, "immutable=1") as connection:
            yield connection
        if _state(path).get("") != before[""]:
            raise _busy()
    elif path.stat().st_size > _COPY_UP_TO_BYTES and "-wal" in before and _beside(path, "-shm").exists():
        with _connect(path, "mode=ro&readonly_shm=1") as connection:
            yield connection
    else:
        with tempfile.TemporaryDirectory() as folder, _connect(_copy(path, Path(folder)), "mode=rw") as copy:
            yield copy


def table_names(connection: sqlite3.Connection) -> set[str]:
    return {row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _connect(path: Path, options: str) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)
    connection.text_factory = lambda data: clean(data.decode(errors="replace"))
    return closing(connection)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _state(path: Path) -> dict[str, tuple[int, int]]:
    """Size and time of the database and of each log that holds anything, by suffix."""
    state = {}
    for suffix in ("", "-wal", "-journal"):
        with suppress(FileNotFoundError):
            stat = _beside(path, suffix).stat()
            if stat.st_size or not suffix:
                state[suffix] = (stat.st_size, stat.st_mtime_ns)
    return state


def _copy(path: Path, folder: Path) -> Path:
    for attempt in range(_ATTEMPTS):
        copy = folder / f"{attempt}.db"
        before = _state(path)
        with suppress(FileNotFoundError):
            for suffix in before:
                shutil.copyfile(_beside(path, suffix), _beside(copy, suffix))
            # A WAL that merely grew is still a consistent prefix; a checkpoint rewrites the database.
            if _state(path).get("") == before[""]:
                return copy
    raise _busy()


def _busy() -> UnavailableError:
    return UnavailableError("The database changed while it was being read.", "Sync again.")
