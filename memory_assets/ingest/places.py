"""What the transcripts tell about each folder that an agent worked in."""

from typing import NamedTuple

from memory_assets.store import Session
from memory_assets.workspaces import slashed

_SEEN = """
    select * from (
        select cwd, workspace_key, source, thread_id, seq, turn from event_log
        union all select cwd, workspace_key, source, thread_id, seq, turn from inbox
        union all select cwd, workspace_key, source, thread_id, null, null from command_log
        union all select cwd, workspace_key, source, thread_id, null, null from command_inbox
    ) where workspace_key is not null
"""

_SHOWN = """
    select workspace_key, source, thread_id, command, remote_seen as remote
    from (from command_log union all from command_inbox) where remote_seen is not null and workspace_key is not null
"""

_PLACES = f"""
    with visits as (
        select coalesce(cwd, '') as cwd, workspace_key as key, source || thread_id as thread, min(seq) as seq,
            list(distinct turn ->> 'branch') as branches,
            list_distinct(flatten(list(turn ->> '$.files[*].path'))) as files
        from ({_SEEN}) group by all
    ),
    ordered as (select *, seq = min(seq) over (partition by thread) as began from visits)
    select cwd, key, count(*) filter (began),
        list_distinct(flatten(list(branches))), list_distinct(flatten(list(files)))
    from ordered group by all order by cwd, key
"""

# A fresh clone of a template lists the template as its origin, so a listing counts only where nothing else is known.
_REMOTES = f"""
    select workspace_key, list(distinct remote order by remote)
    from (
        select *, regexp_matches(command, 'git\\s+(remote|config)') as is_listing
        from ({_SHOWN})
        qualify is_listing = bool_and(is_listing) over (partition by workspace_key)
    )
    group by workspace_key, source, thread_id order by all
"""


class Place(NamedTuple):
    folder: str
    key: str
    sessions: int
    """Those that began here, rather than walked in."""
    branches: frozenset[str]
    files: frozenset[str]
    """Read or edited below the folder, relative to it."""


def places(db: Session) -> list[Place]:
    found = []
    for cwd, key, sessions, branches, files in db.execute(_PLACES).fetchall():
        below = f"{slashed(cwd)}/"
        inside = frozenset(path.removeprefix(below) for path in map(slashed, files or ()) if path.startswith(below))
        # Outside a repository, Claude Code gives HEAD as the branch.
        found.append(Place(cwd.rstrip("/\\"), key, sessions, frozenset(branches or ()) - {"HEAD"}, inside))
    return found


def remotes_shown(db: Session) -> list[tuple[str, list[str]]]:
    """For each session and key, the remotes that its commands named."""
    return db.execute(_REMOTES).fetchall()


def state(db: Session) -> str:
    """Changes whenever there is more to tell."""
    counts = f"(select count(*) from ({_SHOWN})), (select count(*) from workspaces)"
    return str(db.execute(f"select max(seq), count(distinct workspace_key), {counts} from ({_SEEN})").fetchone())
