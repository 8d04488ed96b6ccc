"""Adding and listing what is read."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.models import Problem, digest
from memory_assets.sources import SourceKind, detect_kinds, source_kind, source_kinds
from memory_assets.store import Session, Store, registry
from memory_assets.store.registry import Source
from memory_assets.store.relocation import relocate

_INSIDE_OTHERS = ("obsidian", "bootstrap", "skills", "agent-memory")
"""Kinds whose files may lie in a folder that looks like something else."""


class FileProblem(Problem):
    source_id: str
    path: str


class SourceStatus(Source):
    files: int
    events: int
    owner_events: int
    problems: tuple[FileProblem, ...]
    skipped: dict[str, int]
    """How many records its files hold that are left out on purpose, by reason."""
    missing: bool
    """Nothing is at its path just now."""


def discover(store: Store) -> list[tuple[str, Path]]:
    with store.read() as db:
        added = {(source.kind, source.path) for source in registry.sources(db)}
    found = [(kind.name, path.resolve()) for kind in source_kinds().values() for path in kind.discover()]
    return [(kind, path) for kind, path in found if (kind, str(path)) not in added]


def add_source(store: Store, kind: str | None, root: Path, me: Sequence[str], options: Mapping[str, object]) -> Source:
    """An option that is None stays as it is."""
    format_ = _format_of(root, kind)
    fresh = Source(
        id=digest(format_.name, str(root))[:8],
        kind=format_.name,
        path=str(root),
        allow_remote=not format_.private,
        open_to_agents=format_.name == "skills",  # They are written for agents.
        added_at=datetime.now(UTC),
    )
    me = [*me, *format_.resolve_owner(root, me)]
    with store.write() as db:
        added = registry.sources(db)
        before = next((source for source in added if (source.kind, source.path) == (fresh.kind, fresh.path)), None)
        while not before and any(source.id == fresh.id for source in added):  # One that has moved away from here.
            fresh = fresh.model_copy(update={"id": digest(fresh.id)[:8]})
        source = (before or fresh).model_copy(update={k: v for k, v in options.items() if v is not None})
        if source != before:
            registry.save_source(db, source)
        registry.name_handles(db, me, owner=True)
    return source


def move_source(store: Store, typed: str, root: Path) -> Source:
    with store.read() as db:
        source = registry.find_source(db, typed)
    _format_of(root, source.kind)
    with store.lock("inbox"), store.write() as db:
        return relocate(db, source, root)


def suggest_owner(store: Store, source: Source) -> dict[str, str]:
    format_, root = source_kind(source.kind), Path(source.path)
    likely = format_.suggest_owner(root) if format_.suggest_owner else []
    names = format_.display_names(root) if likely else {}
    with store.read() as db:
        named = set(db.column("select handle from identities where is_owner"))
    if named.intersection(handle.lower() for handle in likely):
        return {}
    return {handle: names.get(handle, "") for handle in likely}


def statuses(db: Session) -> list[SourceStatus]:
    files = db.pairs("select source_id, count(*) from source_files group by 1")
    events = db.pairs(
        "select source_id, [count(*), count(*) filter (role = 'owner')] from events where is_current group by 1"
    )
    unread = problems(db)
    skipped = db.rows(
        """select source_id, reason, sum(count) as count
           from (select source_id, unnest(skipped, recursive := true) from source_files)
           group by all order by count desc, reason"""
    )
    return [
        SourceStatus(
            **source.model_dump(),
            files=files.get(source.id, 0),
            events=events.get(source.id, (0, 0))[0],
            owner_events=events.get(source.id, (0, 0))[1],
            problems=tuple(problem for problem in unread if problem.source_id == source.id),
            skipped={row["reason"]: row["count"] for row in skipped if row["source_id"] == source.id},
            missing=is_missing(source),
        )
        for source in registry.sources(db)
    ]


def is_missing(source: Source) -> bool:
    return not os.path.exists(source.path)  # noqa: PTH110 - pathlib raises where a folder above it is closed


def problems(db: Session) -> list[FileProblem]:
    return [FileProblem(**row) for row in db.rows("select * from problems order by path, line")]


def _format_of(root: Path, kind: str | None) -> SourceKind:
    format_ = source_kind(kind) if kind else None
    try:
        root.stat()
        if format_ and format_.detect(root):
            return format_
        likely = detect_kinds(root)
    except FileNotFoundError:
        raise NotFoundError(f"{root} does not exist.", "Check the path.") from None
    except OSError as error:
        raise InvalidInputError(
            f"{root} cannot be read: {error.strerror}.",
            "Check its permissions; on macOS, give your terminal Full Disk Access.",
        ) from None
    names = " or ".join(found.name for found in likely)
    if format_ is None:
        if len(likely) == 1:
            return likely[0]
        cause = f"{root} could be {names}." if likely else f"{root} is in no format that is known."
        raise InvalidInputError(
            cause, f"Name its kind: `memory add KIND PATH`, with one of {', '.join(source_kinds())}."
        )
    # An empty folder or file may fill later, and a damaged one is better reported line by line at the next sync.
    has_files = any(True for _ in format_.files(root))
    is_empty = not any(root.iterdir()) if root.is_dir() else not root.stat().st_size
    if likely and not (has_files and root.is_dir() and format_.name in _INSIDE_OTHERS):
        raise InvalidInputError(f"{root} looks like {names}, not {kind}.", f"Run `memory add {likely[0].name} PATH`.")
    if not has_files and not is_empty:
        raise InvalidInputError(f"{root} holds no {kind} files.", f"That kind reads: {format_.description}.")
    return format_
