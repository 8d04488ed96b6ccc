"""`source_files`: read new and changed files into the inbox."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memory_assets.errors import MemoryAssetsError
from memory_assets.models import Event, Problem, Skipped
from memory_assets.sources import Record, source_kind
from memory_assets.stages.changes import Change, find_changes, storable_path
from memory_assets.stages.inbox import settle
from memory_assets.stages.intake import Intake
from memory_assets.stages.report import Report, progress
from memory_assets.store import Row, Store, dirty, registry

BATCH_ROWS = 20_000
BATCH_CHARACTERS = 8_000_000
PROBLEMS_PER_FILE = 100


def scan_sources(store: Store) -> Report:
    changes = find_changes(store)
    intake = Intake(store)
    batch = _Batch(store)
    counts: Counter[str] = Counter(files=len(changes.changed))
    for done, change in enumerate(changes.changed):
        progress("Reading files", done, len(changes.changed))
        source, path = change.source, storable_path(change.path)
        local_ids = not change.problem and source_kind(source.kind).local_ids
        problems: list[Problem] = []
        for record in read_records(change):
            if isinstance(record, Event):
                if source.since and record.ts and record.ts.date() < source.since:
                    counts["skipped: before --since"] += 1
                elif row := intake.unless_purged(intake.row(record, source.kind, source.id, path, local_ids=local_ids)):
                    batch.add(row)
                else:
                    counts["skipped: purged"] += 1
            elif isinstance(record, Skipped):
                counts[f"skipped: {record.reason}"] += record.count
            else:
                counts["problems"] += 1
                if len(problems) < PROBLEMS_PER_FILE:
                    problems.append(record)
        batch.finish_file(source.id, path, change.fingerprint, problems)
    batch.flush()
    with store.write() as db:
        counts["events"] = settle(db, changes.vanished, store.today())
        _forget_files(store, changes.vanished)
    return Report(counts=counts)


def read_records(change: Change) -> Iterator[Record]:
    """A file's records. Whatever goes wrong in a reader, a plugin's included, costs only the rest of that file."""
    if change.problem:
        yield change.problem
        return
    found = False
    try:
        for record in source_kind(change.source.kind).read(Path(change.source.path), change.path):
            found = True
            yield record
        if not found and change.path.stat().st_size:
            yield Problem(
                cause=f"Nothing in this file looks like {change.source.kind}.",
                remedy="Check the kind. If it is right, the format may have changed.",
            )
    except OSError as error:
        yield Problem(cause=f"The file cannot be read: {error.strerror}.", remedy="Check its permissions.")
    except MemoryAssetsError as error:
        yield Problem(cause=error.cause, remedy=error.remedy)
    except Exception as error:
        yield Problem(
            cause=f"The {change.source.kind} reader failed ({type(error).__name__}).",
            remedy="The records before that point were kept. Please report this as a bug.",
        )


class _Batch:
    """Rows on their way to the inbox. A file counts as read in the transaction that stores its last row."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows: list[Row] = []
        self._files: list[Row] = []
        self._problems: list[Row] = []
        self._characters = 0

    def add(self, row: Row) -> None:
        self._rows.append(row)
        self._characters += len(row["text"])
        if len(self._rows) >= BATCH_ROWS or self._characters >= BATCH_CHARACTERS:
            self.flush()

    def finish_file(self, source_id: str, path: str, fingerprint: str, problems: list[Problem]) -> None:
        file = {"source_id": source_id, "path": path}
        self._files.append(file | {"fingerprint": fingerprint})
        self._problems += [file | problem.model_dump() for problem in problems]

    def flush(self) -> None:
        with self._store.write() as db:
            db.insert("inbox", self._rows)
            registry.register_workspaces(db, {row["workspace_key"] for row in self._rows} - {None})
            _forget_files(self._store, [(file["source_id"], file["path"]) for file in self._files])
            db.insert("source_files", self._files)
            db.insert("problems", self._problems)
            # If this process dies now, the mark makes the next sync settle the inbox though no file has changed.
            dirty.mark(db, "source_files")
        self._rows, self._files, self._problems, self._characters = [], [], [], 0


def _forget_files(store: Store, files: list[tuple[str, str]]) -> None:
    with store.write() as db:
        for table in ("source_files", "problems") if files else ():
            db.execute(
                f"delete from {table} where source_id || path in (select unnest($files))",
                files=["".join(file) for file in files],
            )
