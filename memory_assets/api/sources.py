"""Adding and listing what is read."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from memory_assets.api.base import Facade
from memory_assets.config import absolute
from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.models import Frozen, Problem, digest
from memory_assets.sources import SourceKind, detect_kinds, source_kind, source_kinds
from memory_assets.store import registry
from memory_assets.store.registry import Source


class FileProblem(Problem):
    source_id: str
    path: str


class SourceStatus(Source):
    files: int
    events: int
    owner_events: int
    problems: tuple[FileProblem, ...]


class Workspace(Frozen):
    name: str
    key: str
    merged_into: str | None


class Sources(Facade):
    def discover(self) -> list[tuple[str, Path]]:
        """The kind and path of histories and vaults in their usual places that have not been added."""
        with self._store.read() as db:
            added = {(source.kind, source.path) for source in registry.sources(db)}
        found = [(kind.name, path.resolve()) for kind in source_kinds().values() for path in kind.discover()]
        return [(kind, path) for kind, path in found if (kind, str(path)) not in added]

    def add(
        self,
        kind: str | None,
        path: str | Path,
        *,
        me: Sequence[str] = (),
        exclude: Sequence[str] | None = None,
        since: date | None = None,
        search_only: bool | None = None,
        private: bool | None = None,
        allow_remote: bool | None = None,
        open_to_agents: bool | None = None,
    ) -> Source:
        """Add a source, detecting its kind if none is given. Adding it again changes only the options passed."""
        root = absolute(path)
        format_ = _format_of(root, kind)
        options = {
            "exclude": exclude if exclude is None else tuple(pattern for pattern in exclude if pattern),
            "since": since,
            "search_only": search_only,
            "private": private,
            "allow_remote": allow_remote,
            "remote_chosen": None if allow_remote is None else True,
            "open_to_agents": open_to_agents,
        }
        fresh = Source(
            id=digest(format_.name, str(root))[:8],
            kind=format_.name,
            path=str(root),
            allow_remote=not format_.private,
            open_to_agents=format_.name == "skills",  # They are written for agents.
            added_at=datetime.now(UTC),
        )
        me = [*me, *format_.resolve_owner(root, me)]
        with self._store.write() as db:
            before = next((source for source in registry.sources(db) if source.id == fresh.id), None)
            source = (before or fresh).model_copy(update={k: v for k, v in options.items() if v is not None})
            if source != before:
                registry.save_source(db, source)
            registry.name_handles(db, me, owner=True)
        return source

    def suggest_owner(self, source: Source) -> dict[str, str]:
        """Likely handles of the owner, with their names, where the format does not say and none is named yet."""
        format_, root = source_kind(source.kind), Path(source.path)
        likely = format_.suggest_owner(root) if format_.suggest_owner else []
        names = format_.display_names(root) if likely else {}
        with self._store.read() as db:
            named = set(db.column("select handle from identities where is_owner"))
        if named.intersection(handle.lower() for handle in likely):
            return {}
        return {handle: names.get(handle, "") for handle in likely}

    def join_handles(self, name: str, handles: Sequence[str], *, me: bool = False) -> None:
        """Show one person's addresses and handles under one name."""
        with self._store.write() as db:
            registry.name_handles(db, handles, name=name, owner=me)

    def sources(self) -> list[SourceStatus]:
        with self._store.read() as db:
            files = db.pairs("select source_id, count(*) from source_files group by 1")
            events = db.pairs(
                "select source_id, [count(*), count(*) filter (role = 'owner')] from events where is_current group by 1"
            )
            problems = self.problems()
            return [
                SourceStatus(
                    **source.model_dump(),
                    files=files.get(source.id, 0),
                    events=events.get(source.id, (0, 0))[0],
                    owner_events=events.get(source.id, (0, 0))[1],
                    problems=tuple(problem for problem in problems if problem.source_id == source.id),
                )
                for source in registry.sources(db)
            ]

    def problems(self) -> list[FileProblem]:
        """What could not be read, as of each file's last reading."""
        with self._store.read() as db:
            return [FileProblem(**row) for row in db.rows("select * from problems order by path, line")]

    def remove(self, source: str) -> Source:
        """Stop reading a source, named by id, path or kind. Its events and approved memories stay."""
        with self._store.write() as db:
            found = registry.find_source(db, source)
            registry.remove_source(db, found.id)
        return found

    def workspaces(self) -> list[Workspace]:
        with self._store.read() as db:
            return [Workspace(**row) for row in db.rows("select * from workspaces order by name")]

    def merge_workspaces(self, name: str, into: str) -> None:
        """Treat two workspaces as one from the next sync on, such as a clone with no remote and its origin."""
        with self._store.write() as db:
            registry.merge_workspaces(db, name, into)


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
    if likely and not (has_files and root.is_dir() and format_.name in ("obsidian", "bootstrap", "skills")):
        raise InvalidInputError(f"{root} looks like {names}, not {kind}.", f"Run `memory add {likely[0].name} PATH`.")
    if not has_files and not is_empty:
        raise InvalidInputError(f"{root} holds no {kind} files.", f"That kind reads: {format_.description}.")
    return format_
