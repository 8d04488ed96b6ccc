"""Connecting an agent, keeping its copy of the memory current, and disconnecting it."""

from contextlib import suppress
from pathlib import Path

import orjson

from memory_assets.errors import InvalidInputError, MemoryAssetsError, NotFoundError
from memory_assets.models import Frozen
from memory_assets.publish.agents import hook
from memory_assets.publish.agents.catalog import edits_for, own_scopes
from memory_assets.publish.agents.changes import Draft, FileChange, explained
from memory_assets.publish.agents.edits import Edit, JsonEntry, MarkedBlock, RuleFile
from memory_assets.publish.agents.repositories import could_be_committed
from memory_assets.publish.files import memory_file, render_scope, render_scopes
from memory_assets.store import Session, Store, registry
from memory_assets.store.files import write_atomically

WAITING = "waiting/connections"

_PREAMBLE = (
    "The owner approved these memories. This copy is rewritten whenever they change, so do not edit it.\n"
    "With the memory-assets MCP server, `recall` finds more and `propose_memory` suggests a new one."
)
_KEPT_OUT = (
    "This file lies in a git repository that does not ignore it, so the owner's memories are kept out of it.\n"
    "At the start of a session, call `recall` on the memory-assets MCP server with no query to read them."
)


class Connection(Frozen):
    agent: str
    project: Path | None
    home: Path
    """A restored or copied home must not rewrite the files that the original looks after."""
    edits: tuple[Edit, ...]
    made_folders: tuple[Path, ...] = ()


def list_connections(db: Session) -> list[Connection]:
    rows = db.rows("from connections order by agent, project nulls first")
    return [Connection(**row | {"edits": orjson.loads(row["edits"])}) for row in rows]


def workspace_scope(store: Store, folder: Path) -> str | None:
    with store.read() as db:
        name = registry.workspace_at(db, folder)
    return name and f"workspace:{name}"


def connect(store: Store, agent: str, project: Path | None, *, preview: bool) -> list[FileChange]:
    edits = edits_for(agent, store.home, project)
    if project:
        _require_project(store, agent, project, edits)
    with store.lock("files"):
        earlier = _stored(store, agent, project)
        draft, known = Draft(), {_place(edit): edit for edit in (earlier.edits if earlier else ())}
        for place in reversed(known):
            if place not in map(_place, edits):
                draft.revert(known[place])
        with explained(edits[0].path):
            rules = _rules(store, agent, project, edits[0].path)
        noted = [draft.apply(edit, rules) or _renewed(known.get(_place(edit), edit), edit) for edit in edits]
        if preview:
            return draft.changes
        made = {*(earlier.made_folders if earlier else ()), *map(Path, draft.missing_folders())}
        connection = Connection(agent=agent, project=project, home=store.home.path, edits=noted, made_folders=made)
        # Recorded first, so that `disconnect` can clear up after a write that failed halfway.
        with store.write() as db:
            _forget(db, agent, project)
            db.insert("connections", [connection.model_dump(mode="json")])
            if project:
                registry.register_folder(db, project)
        draft.save()
        refresh(store)
    return draft.changes


def disconnect(store: Store, agent: str, project: Path | None, *, preview: bool) -> list[FileChange]:
    """Without a record, as after the loss of a home, it takes out whatever is ours in the usual places."""
    with store.lock("files"):
        connection, draft = _stored(store, agent, project), Draft()
        for edit in reversed(connection.edits if connection else edits_for(agent, store.home, project)):
            draft.revert(edit)
        if not preview:
            draft.save()
            for folder in sorted(connection.made_folders if connection else (), reverse=True):
                with suppress(OSError):
                    folder.rmdir()
            with store.write() as db:
                _forget(db, agent, project)
            refresh(store)
    return draft.changes


def refresh(store: Store) -> None:
    """Rewrite each agent's rules and the hook's index. What cannot be written becomes a warning in the status."""
    with store.lock("files"):
        with store.read() as db:
            connections, warned = list_connections(db), db.get_meta(WAITING)
        _write_hook_index(store)
        faults = []
        for connection in connections:
            try:
                with explained(connection.edits[0].path):
                    _refresh_rules(store, connection)
            except MemoryAssetsError as error:
                faults.append(f"The memory that {connection.agent} loads is out of date. {error}")
        if (warning := " ".join(faults) or None) != warned:
            with store.write() as db:
                db.set_meta(WAITING, warning)


def _write_hook_index(store: Store) -> None:
    """What the hook would otherwise need the database for."""
    with store.read() as db:
        names = registry.workspace_names(db)
        scopes = db.column("select distinct scope from memories where contains(scope, ':')")
    lines = {line for text in render_scopes(store, scopes).values() for line in text.split("\n")}
    write_atomically(store.home.path / hook.APPROVED, "\n".join(sorted(map(hook.checksum, lines))))
    index = "".join(f"{name}\t{key}\n" for key, name in names.items() if "\n" not in key)
    write_atomically(store.home.path / hook.INDEX, index)


def _refresh_rules(store: Store, connection: Connection) -> None:
    agent, project = connection.agent, connection.project
    # A project or agent that has been removed is not brought back for the sake of our file.
    edits = [
        edit for edit in connection.edits if isinstance(edit, RuleFile | MarkedBlock) and edit.path.parent.exists()
    ]
    if edits and connection.home != store.home.path:
        raise InvalidInputError(f"It was connected from {connection.home}.", "Run `memory connect` again.")
    draft = Draft()
    for edit in edits:
        if project:
            _require_project(store, agent, project, [edit])
        draft.apply(edit, _rules(store, agent, project, edit.path))
    draft.save()


def _rules(store: Store, agent: str, project: Path | None, file: Path) -> str:
    """A project may be shared, so it gets its workspace's memory and nothing else, not even the home's path."""
    if project:
        scope = workspace_scope(store, project)
        parts = [hook.portable(render_scope(store, scope), None)] if scope else []
    elif could_be_committed(file):
        return _KEPT_OUT
    else:
        parts = [
            hook.portable(render_scope(store, scope), str(memory_file(store.home, scope).parent))
            for scope in own_scopes(agent)
        ]
    return "\n\n".join(filter(None, [_PREAMBLE, *parts]))


def _require_project(store: Store, agent: str, project: Path, edits: list[Edit]) -> None:
    if not project.is_dir():
        raise NotFoundError(f"{project} is not a folder.", "Give the project's root.")
    personal = {edit.path.resolve() for edit in edits_for(agent, store.home, None)}
    for edit in edits:
        target = edit.path.resolve()
        if target in personal:
            raise InvalidInputError(f"{edit.path} is {agent}'s own rule file, not a project's.", "Leave out --project.")
        if not target.is_relative_to(project):
            raise InvalidInputError(f"{edit.path} links to a place outside the project.", "Make it a real file.")


def _stored(store: Store, agent: str, project: Path | None) -> Connection | None:
    with store.read() as db:
        return next((known for known in list_connections(db) if (known.agent, known.project) == (agent, project)), None)


def _forget(db: Session, agent: str, project: Path | None) -> None:
    db.execute(
        "delete from connections where agent = $agent and project is not distinct from $project",
        agent=agent,
        project=str(project) if project else None,
    )


def _place(edit: Edit) -> tuple[object, ...]:
    return edit.path, edit.kind, edit.keys if isinstance(edit, JsonEntry) else None


def _renewed(earlier: Edit, edit: Edit) -> Edit:
    """This edit, with what the earlier one noted about the file."""
    return earlier.model_copy(update=edit.model_dump(exclude_unset=True))
