"""What a purge would erase: the chosen events, and all that came from them."""

import re
import unicodedata
from dataclasses import dataclass

from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.store import Session

SHORTEST_MATCH = 3

# Events wait in the inbox until their day is appended, and are no less stored there.
STORED_EVENTS = """(
    select stored.*, stored.path[length(s.path) + 1:] as relative_path
    from (select e.*, l.identity, l.source_id, l.path, l.line, l.document
          from event_log e join locations l on l.event_id = e.id
          union all by name select * from inbox) stored
    left join sources s on s.id = stored.source_id)"""

# All that an event says beside its text, without the words that this product itself puts there.
ABOUT_EVENT = """concat_ws(
    ' ', title, author_name, document, cwd, workspace_key, relative_path,
    case when source = 'proposal' then path end,
    case when author not in ('owner', 'user', 'assistant') then author end,
    case when source_id is not null then thread_id || ' ' || external_id end,
    turn ->> 'branch', turn ->> '$.files[*].path', regexp_replace(meta::text, '"\\w+":', '', 'g'))"""

STORED_COMMANDS = """(
    select c.*,
        concat_ws(' ', command, error, cwd, workspace_key, remote_seen, thread_id, c.path[length(s.path) + 1:]) as words
    from (from command_log union all from command_inbox) c left join sources s on s.id = c.source_id)"""

_SPACE = "[\\s\u00a0\u2000-\u200b\u202f\u3000]+"
_ERASED = "in (select unnest($events::text[]))"


@dataclass(frozen=True)
class PurgePlan:
    pattern: str | None
    """A regular expression for the matching text, in any letter case and spacing."""
    event_ids: list[str]
    """Those of commands too, since a decision cites either."""
    candidate_ids: list[str]
    """Those with decisions. Their whole history goes, typed corrections included."""
    other_evidence: dict[str, str]
    """For decisions that stay although their event goes: a surviving event with the same quote."""
    hidden_files: list[str]
    """Source files whose very name matches. They cannot be noted as read, so they are never read again."""

    def __bool__(self) -> bool:
        return bool(self.event_ids or self.candidate_ids or self.hidden_files)


def plan_purge(db: Session, matching: str | None, event: str | None, source_id: str | None) -> PurgePlan:
    if [matching, event, source_id].count(None) != 2:
        raise InvalidInputError("Say what to erase in one way.", "Give one of --matching, --event and --source.")
    pattern = None if matching is None else _pattern(matching)
    if pattern:
        condition = f"regexp_matches(text, $pattern) or regexp_matches({ABOUT_EVENT}, $pattern)"
        events = db.column(f"select id from {STORED_EVENTS} where {condition}", pattern=pattern)
        events += db.column(f"select id from {STORED_COMMANDS} where regexp_matches(words, $pattern)", pattern=pattern)
    elif event is not None:
        events = _versions_of(db, event)
    else:
        stored = f"(select id, source_id from {STORED_EVENTS} union select id, source_id from {STORED_COMMANDS})"
        events = db.column(f"select id from {stored} where source_id = $id", id=source_id)
    other_evidence = _other_evidence(db, events)
    candidates = _with_syntheses(
        db,
        db.column(
            f"""select distinct candidate_id from decisions
                where (event_id {_ERASED} and id not in (select unnest($spared::text[]))) or typed_event_id {_ERASED}
                    or regexp_matches(concat_ws(' ', text, proposed_text, quote,
                        split_part(scope, ':', 2), split_part(proposed_scope, ':', 2)), $pattern)""",
            events=events,
            spared=list(other_evidence),
            pattern=pattern,
        ),
    )
    typed = db.column(
        """select typed_event_id from decisions where candidate_id in (select unnest($ids::text[]))
           except select typed_event_id from decisions where candidate_id not in (select unnest($ids::text[]))""",
        ids=candidates,
    )
    hidden_files = db.column(
        """select f.path from source_files f join sources s on s.id = f.source_id
           where regexp_matches(f.path[length(s.path) + 1:], $pattern) order by 1""",
        pattern=pattern,
    )
    return PurgePlan(pattern, sorted({*events, *typed} - {None}), sorted(candidates), other_evidence, hidden_files)


def _pattern(matching: str) -> str:
    """Spelled so that DuckDB and Python read it alike."""
    if len(matching.strip()) < SHORTEST_MATCH:
        raise InvalidInputError(f"{matching!r} would match almost everything.", "Give at least three characters.")
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", matching)
    forms = {unicodedata.normalize("NFC", escaped), unicodedata.normalize("NFD", escaped)}
    return "(?i)" + "|".join(_SPACE.join(form.split()) for form in sorted(forms))


def _versions_of(db: Session, event: str) -> list[str]:
    query = f"select distinct identity from {STORED_EVENTS} where starts_with(id, $id) and $id <> ''"
    identities = db.column(query, id=event.lower())
    commands = db.column(
        f"select distinct id from {STORED_COMMANDS} where starts_with(id, $id) and $id <> ''", id=event.lower()
    )
    if not identities and not commands:
        raise NotFoundError(f"No event has the id {event!r}.", "`memory search --json` shows the ids.")
    if (count := len(identities + commands)) > 1:
        raise InvalidInputError(f"{count} event ids start with {event!r}.", "Type more of the id.")
    return commands or db.column(f"select id from {STORED_EVENTS} where identity = $identity", identity=identities[0])


def _other_evidence(db: Session, events: list[str]) -> dict[str, str]:
    """A review is not undone while the same words stand in another version of the note, or in other evidence."""
    return db.pairs(
        f"""select d.id, arg_max(e.id, e.seq)
            from decisions d
            join (select candidate_id, event_id from evidence
                  union select d.candidate_id, version.event_id from decisions d
                  join locations cited on cited.event_id = d.event_id
                  join locations version on version.identity = cited.identity) other using (candidate_id)
            join (select id, seq, text from event_log
                  union all select id, seq, concat_ws(chr(10), command, error) from command_log) e
                on e.id = other.event_id
            where d.event_id {_ERASED} and e.id not {_ERASED} and contains(e.text, d.quote)
            group by d.id""",
        events=events,
    )


def _with_syntheses(db: Session, candidates: list[str]) -> list[str]:
    """Add the general statements that were made from these memories, and those made from them in turn."""
    while more := db.column(
        """select distinct candidate_id from decisions
           where origin in ('synthesis', 'removal') and list_has_any(replaces, $ids::text[])
               and not list_contains($ids::text[], candidate_id)""",
        ids=candidates,
    ):
        candidates = candidates + more
    return candidates
