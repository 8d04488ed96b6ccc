"""What a purge would erase: the chosen events, and all that came from them."""

import re
from dataclasses import dataclass

from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.store import Session

SHORTEST_MATCH = 3

# Events wait in the inbox until their day is appended, and are no less stored there.
STORED_EVENTS = """(
    select * exclude (event_id, is_head, seq_1) from (
        select * from event_log e join locations l on l.event_id = e.id)
    union all by name select * from inbox)"""
ABOUT_EVENT = (
    "concat_ws(' ', title, author, author_name, thread_id, external_id, document, cwd, workspace_key, turn, meta)"
)


@dataclass(frozen=True)
class PurgePlan:
    pattern: str | None
    """A regular expression for the matching text, in any letter case and spacing."""
    event_ids: list[str]
    candidate_ids: list[str]
    """Those with decisions. Their whole history goes, typed corrections included."""


def plan_purge(db: Session, matching: str | None, event: str | None, source: str | None) -> PurgePlan:
    if [matching, event, source].count(None) != 2:
        raise InvalidInputError("Say what to erase in one way.", "Give one of --matching, --event and --source.")
    pattern = None if matching is None else _pattern(matching)
    if pattern:
        events = db.column(
            f"""select id from {STORED_EVENTS}
                where regexp_matches(text, $pattern) or regexp_matches({ABOUT_EVENT}, $pattern)""",
            pattern=pattern,
        )
    else:
        events = _versions_of(db, event) if event is not None else _events_of(db, source or "")
    candidates = _with_syntheses(
        db,
        db.column(
            """select distinct candidate_id from decisions
               where event_id in (select unnest($events::text[])) or typed_event_id in (select unnest($events::text[]))
                   or regexp_matches(concat_ws(' ', text, proposed_text, quote, scope, proposed_scope), $pattern)""",
            events=events,
            pattern=pattern,
        ),
    )
    typed = db.column(
        """select typed_event_id from decisions where candidate_id in (select unnest($ids::text[]))
           except select typed_event_id from decisions where candidate_id not in (select unnest($ids::text[]))""",
        ids=candidates,
    )
    return PurgePlan(pattern, sorted({*events, *typed} - {None}), sorted(candidates))


def _pattern(matching: str) -> str:
    if len(matching.strip()) < SHORTEST_MATCH:
        raise InvalidInputError(f"{matching!r} would match almost everything.", "Give at least three characters.")
    # Spelled so that DuckDB and Python read it alike.
    words = (re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word) for word in matching.split())
    return "(?i)" + r"\s+".join(words)


def _versions_of(db: Session, event: str) -> list[str]:
    query = f"select distinct identity from {STORED_EVENTS} where starts_with(id, $id) and $id <> ''"
    identities = db.column(query, id=event.lower())
    if not identities:
        raise NotFoundError(f"No event has the id {event!r}.", "`memory search --json` shows the ids.")
    if len(identities) > 1:
        raise InvalidInputError(f"{len(identities)} event ids start with {event!r}.", "Type more of the id.")
    return db.column(f"select id from {STORED_EVENTS} where identity = $identity", identity=identities[0])


def _events_of(db: Session, source_id: str) -> list[str]:
    return db.column(f"select id from {STORED_EVENTS} where source_id = $id", id=source_id)


def _with_syntheses(db: Session, candidates: list[str]) -> list[str]:
    """Add the general statements that were made from these memories, and those made from them in turn."""
    while more := db.column(
        """select distinct candidate_id from decisions
           where origin = 'synthesis' and list_has_any(replaces, $ids::text[])
               and not list_contains($ids::text[], candidate_id)""",
        ids=candidates,
    ):
        candidates = candidates + more
    return candidates
