"""Rows on their way to the inbox, in batches that are stored while the next is being read."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

from memory_assets.ingest.inbox import retire_documents
from memory_assets.ingest.rereading import disown
from memory_assets.models import Problem
from memory_assets.store import Row, Session, Store, dirty
from memory_assets.store.session import pack
from memory_assets.store.tombstones import Tombstones

BATCH_ROWS = 15_000
BATCH_CHARACTERS = 8_000_000


@dataclass
class _Batch:
    rows: list[str] = field(default_factory=list)
    """Packed at once: as dictionaries they would keep the garbage collector busy."""
    commands: list[str] = field(default_factory=list)
    files: list[Row] = field(default_factory=list)
    problems: list[Row] = field(default_factory=list)
    documents: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    disowned: list[str] = field(default_factory=list)
    buried: list[str] = field(default_factory=list)
    characters: int = 0


class InboxWriter:
    """A file counts as read in the transaction that stores its last row."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._batch = _Batch()
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._writer:
            if error is None:
                self._wait()
                self._write(self._batch)

    def add(self, row: Row) -> None:
        self._batch.rows.append(pack(row))
        self._added(len(row["text"]))

    def add_command(self, row: Row) -> None:
        self._batch.commands.append(pack(row))
        self._added(len(self._batch.commands[-1]))

    def _added(self, characters: int) -> None:
        self._batch.characters += characters
        if len(self._batch.rows) >= BATCH_ROWS or self._batch.characters >= BATCH_CHARACTERS:
            self._wait()
            self._writing = self._writer.submit(self._write, self._batch)
            self._batch = _Batch()

    def disown(self, identities: Iterable[str]) -> None:
        self._batch.disowned += identities

    def bury(self, identity: str) -> None:
        self._batch.buried.append(identity)

    def keep_only(self, source_id: str, path: str, documents: set[str]) -> None:
        """These are all the notes that the file holds now."""
        self._batch.documents[source_id, path] = documents

    def finish_file(
        self, source_id: str, path: str, fingerprint: str, problems: list[Problem], skipped: dict[str, int]
    ) -> None:
        file = {"source_id": source_id, "path": path}
        reasons = [{"reason": reason, "count": count} for reason, count in skipped.items()]
        self._batch.files.append(file | {"fingerprint": fingerprint, "skipped": reasons})
        self._batch.problems += [file | problem.model_dump() for problem in problems]

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, batch: _Batch) -> None:
        with self._store.write() as db:
            db.insert_packed("inbox", batch.rows)
            db.insert_packed("command_inbox", batch.commands)
            if batch.disowned:
                dirty.events_changed(db, disown(db, batch.disowned))
            if batch.buried:
                Tombstones(db).bury_identities(db, batch.buried)
            if batch.documents:
                dirty.events_changed(db, retire_documents(db, batch.documents))
            forget_files(db, [(file["source_id"], file["path"]) for file in batch.files])
            db.insert("source_files", batch.files)
            db.insert("problems", batch.problems)
            # If this process dies now, the mark makes the next sync settle the inbox though no file has changed.
            dirty.files_changed(db)


def forget_files(db: Session, files: list[tuple[str, str]]) -> None:
    """Drop the state and the problems of these files, each given as source id and path."""
    for table in ("source_files", "problems") if files else ():
        db.execute(
            f"delete from {table} where source_id || path in (select unnest($files))",
            files=["".join(file) for file in files],
        )
