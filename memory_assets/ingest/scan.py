"""`source_files`: read new and changed files into the inbox."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memory_assets.errors import MemoryAssetsError
from memory_assets.ingest.changes import Change, find_changes, storable_path
from memory_assets.ingest.commands import settle_commands
from memory_assets.ingest.inbox import settle
from memory_assets.ingest.inbox_writer import InboxWriter, forget_files
from memory_assets.ingest.intake import Intake, identity_of, is_from_form
from memory_assets.ingest.workspaces import join_workspaces
from memory_assets.models import Command, Event, Problem, Skipped
from memory_assets.reports import Report, progress
from memory_assets.sources import Record, source_kind
from memory_assets.store import Row, Store, dirty

PROBLEMS_PER_FILE = 100

_MEMBER = re.compile(r"(.+?\.\w+)(?::\d+)?: ")


def scan_sources(store: Store) -> Report:
    with store.lock("inbox"):
        return _scan(store)


def _scan(store: Store) -> Report:
    changes = find_changes(store)
    intake = Intake(store)
    counts: Counter[str] = Counter(files=len(changes.changed))
    with store.read() as db:
        reported = set(db.execute("select path, line, cause from problems").fetchall())
    with InboxWriter(store) as inbox:
        for done, change in enumerate(changes.changed):
            progress("Reading files", done, len(changes.changed))
            problems = _read_file(change, intake, inbox, counts)
            path = storable_path(change.path)
            counts["problems"] -= sum((path, problem.line, problem.cause) in reported for problem in problems)
    with store.write() as db:
        join_workspaces(db)
        counts["events"] = settle(db, changes.vanished, store.today())
        forget_files(db, changes.vanished)
        dirty.commands_changed(db, settle_commands(db))
    return Report(counts=counts)


def _read_file(change: Change, intake: Intake, inbox: InboxWriter, counts: Counter[str]) -> list[Problem]:
    source, path = change.source, storable_path(change.path)
    local_ids = not change.problem and source_kind(source.kind).local_ids
    problems: list[Problem] = []
    skipped: Counter[str] = Counter()
    documents: set[str] = set()
    forms: list[Row] = []
    for record in read_records(change):
        if isinstance(record, Event) and record.document:
            documents.add(record.document)
        if isinstance(record, Problem):
            counts["problems"] += 1
            if len(problems) < PROBLEMS_PER_FILE:
                problems.append(record)
        elif isinstance(record, Skipped):
            skipped[record.reason] += record.count
            inbox.disown(identity_of(source.kind, name) for name in record.external_ids if change.improves)
        elif source.since and record.ts and record.ts.date() < source.since:
            skipped["before --since"] += 1
        elif isinstance(record, Command):
            row = intake.command_row(record, source.kind, source.id, path)
            if not intake.is_purged_with_session(row, f"{row['command']}\n{row['error'] or ''}"):
                inbox.add_command(row)
        else:
            row = intake.row(record, source.kind, source.id, path, local_ids=local_ids, improves=change.improves)
            if is_missing := intake.has_gone_missing(record, row, change.read_until):
                inbox.bury(row["identity"])
            if not (kept := intake.unless_purged_as_read(record, row, local_ids=local_ids, is_missing=is_missing)):
                skipped["purged"] += 1
            elif is_from_form(record):
                forms.append(kept)
            else:
                inbox.add(kept)
    for row in forms:
        if intake.is_purged_with_session(row, row["text"]):
            skipped["purged"] += 1
        else:
            inbox.add(row)
    # A member of a zip that cannot be read has not been deleted, and neither has one that was never reached.
    members = [_MEMBER.match(problem.cause) for problem in problems]
    if (documents or change.path.suffix == ".md") and all(members) and len(members) < PROBLEMS_PER_FILE:
        unread = {name for member in members if member for name in (member[1], member[1].partition("/")[2])}
        inbox.keep_only(source.id, path, documents | unread)
    counts.update({f"skipped: {reason}": count for reason, count in skipped.items()})
    inbox.finish_file(source.id, path, change.fingerprint, problems, skipped)
    return problems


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
