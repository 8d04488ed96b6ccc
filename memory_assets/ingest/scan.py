"""`source_files`: read new and changed files into the inbox."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memory_assets.errors import MemoryAssetsError
from memory_assets.ingest.changes import Change, find_changes, storable_path
from memory_assets.ingest.commands import append_commands, settle_commands
from memory_assets.ingest.inbox import settle
from memory_assets.ingest.inbox_writer import InboxWriter, forget_files
from memory_assets.ingest.intake import Intake
from memory_assets.ingest.workspaces import join_workspaces
from memory_assets.models import Command, Event, Problem, Skipped
from memory_assets.reports import Report, progress
from memory_assets.sources import Record, source_kind
from memory_assets.store import Store

PROBLEMS_PER_FILE = 100


def scan_sources(store: Store) -> Report:
    with store.lock("inbox"):
        report = _scan(store)
    with store.write() as db:
        days = settle_commands(db)
    append_commands(store, days)
    return report


def _scan(store: Store) -> Report:
    changes = find_changes(store)
    intake = Intake(store)
    counts: Counter[str] = Counter(files=len(changes.changed))
    with InboxWriter(store) as inbox:
        for done, change in enumerate(changes.changed):
            progress("Reading files", done, len(changes.changed))
            _read_file(change, intake, inbox, counts)
    with store.write() as db:
        join_workspaces(db)
        counts["events"] = settle(db, changes.vanished, store.today())
        forget_files(db, changes.vanished)
    return Report(counts=counts)


def _read_file(change: Change, intake: Intake, inbox: InboxWriter, counts: Counter[str]) -> None:
    source, path = change.source, storable_path(change.path)
    local_ids = not change.problem and source_kind(source.kind).local_ids
    problems: list[Problem] = []
    skipped: Counter[str] = Counter()
    for record in read_records(change):
        if isinstance(record, Event | Command):
            if source.since and record.ts and record.ts.date() < source.since:
                skipped["before --since"] += 1
            elif isinstance(record, Command):
                inbox.add_command(intake.command_row(record, source.kind, source.id, path))
            elif row := intake.unless_purged(intake.row(record, source.kind, source.id, path, local_ids=local_ids)):
                inbox.add(row)
            else:
                skipped["purged"] += 1
        elif isinstance(record, Skipped):
            skipped[record.reason] += record.count
        else:
            counts["problems"] += 1
            if len(problems) < PROBLEMS_PER_FILE:
                problems.append(record)
    counts.update({f"skipped: {reason}": count for reason, count in skipped.items()})
    inbox.finish_file(source.id, path, change.fingerprint, problems, skipped)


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
