"""Text that arrives whole rather than through extraction: typed by the owner, or proposed by a program.

It is first stored as an event under its real author, so that it has evidence like any other claim.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from memory_assets.errors import InvalidInputError
from memory_assets.extraction.dates import dated, mentions_time
from memory_assets.ingest.events import record_text
from memory_assets.models import Role, digest
from memory_assets.review.candidates import Candidate, find_candidates
from memory_assets.review.decisions import Outcome, append, decide
from memory_assets.review.folding import free_id
from memory_assets.review.types import TYPES, category_of, id_of
from memory_assets.review.wording import spelling
from memory_assets.sources.redaction import redact_text
from memory_assets.store import Row, Session, Store, dirty

MAX_CHARACTERS = 2000

_CARDS = """
select id, scope, coalesce(correction, memory_text) as text from memory_queue
where status <> 'pending' or origin not in ('synthesis', 'conflict', 'removal')
order by status not in ('approved', 'corrected'), replaced_by is not null, id
"""


def clean_text(text: str) -> str:
    """One line, with no control characters and no secrets."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", redact_text(text)).split())
    if not 3 <= len(line) <= MAX_CHARACTERS:
        raise InvalidInputError(
            f"A memory has 3 to {MAX_CHARACTERS} characters, and this text has {len(line)}.",
            "State one fact.",
        )
    return line


def remember(store: Store, text: str, scope: str, type_: str) -> Outcome:
    text = clean_text(text)
    with store.write() as db:
        type_ = _known_type(db, type_)
        event = _record_typed(store, text, "memory remember")
        text, expires = dated(event["text"], store.today())
        cards = db.rows(_CARDS)
        own_id = free_id(type_, text, scope)
        same = [
            c["id"]
            for c in cards
            if (c["scope"] == scope or c["id"] == own_id) and spelling(c["text"]) == spelling(text)
        ]
        if same:
            outcome = decide(
                db, "approve", find_candidates(db, same[:1]), text=text, scope=scope, typed_event_id=event["id"]
            )
            return (
                outcome
                if outcome.decisions
                else outcome.model_copy(update={"warnings": (f"That is memory {same[0][:8]} already.",)})
            )
        key = free_id(
            type_,
            text,
            scope,
            {card["id"] for card in cards} | set(db.column("select candidate_id from stg_live_decisions")),
        )
        row: Row = {
            "actor": "owner",
            "action": "approve",
            "rule": "typed by the owner",
            "link_id": None,
            "replaces": [],
        }
        row |= {"text": text, "proposed_text": text, "quote": event["text"], "expires": expires}
        row |= dict.fromkeys(("scope", "proposed_scope"), scope)
        row |= dict.fromkeys(("event_id", "typed_event_id"), event["id"])
        row |= dict.fromkeys(("origin", "source_type"), "typed")
        claim: Row = {"candidate_id": key, "type": type_, "category": category_of(type_), "confidence": 1.0}
        return append(db, [row | claim | {"source_file": event["path"], "said_at": event["ts"]}], withdrew=False)


def correct(store: Store, candidate: Candidate, text: str, scope: str | None) -> Outcome:
    """Rewording is not saying anew: what a newer memory outdates stays history."""
    with store.write() as db:
        event = _record_typed(store, clean_text(text), "memory correct")
        text, expires = dated(event["text"], store.today())
        # Rewording a plan does not make it last, but taking its date out does.
        if not expires and (mentions_time(text) or not mentions_time(candidate.text)):
            expires = candidate.expires
        candidate = candidate.model_copy(update={"expires": expires})
        newer = {candidate.id: candidate.outdated_by}
        return decide(db, "correct", [candidate], text=text, scope=scope, typed_event_id=event["id"], outdated_by=newer)


def propose(
    store: Store,
    text: str,
    *,
    origin: str,
    author: str,
    locator: str,
    scope: str,
    type_: str = "fact",
    role: Role = "assistant",
    confidence: float = 0.5,
    reasoning: str = "",
    replaces: Sequence[str] = (),
) -> str:
    """Put a claim before the owner, and return its claim id. It shows once the queue is refreshed."""
    text, author, locator = clean_text(text), redact_text(author), redact_text(locator)
    worded, expires = dated(text, store.today())
    claim_id = digest(origin, author, worded, scope, *replaces)
    with store.write() as db:
        type_ = _known_type(db, type_)
        if not db.value("select count(*) from proposals where id = $id", id=claim_id):
            event = record_text(store, text, source="proposal", role=role, author=author, locator=locator)
            proposal = {"id": claim_id, "origin": origin, "event_id": event["id"], "quote": event["text"]}
            claim = {"type": type_, "text": worded, "expires": expires, "scope": scope, "category": category_of(type_)}
            case = {
                "confidence": confidence,
                "reasoning": reasoning or f"Proposed by {author}.",
                "replaces": replaces,
            }
            db.insert("proposals", [{**proposal, **claim, **case, "created_at": datetime.now(UTC)}])
            dirty.claims_changed(db)
    return claim_id


def _record_typed(store: Store, text: str, command: str) -> Row:
    return record_text(store, text, source="typed", role="owner", author="owner", locator=command)


def _known_type(db: Session, typed: str) -> str:
    known = {*TYPES.keys() - {"temporal"}, *db.column("select name from analysis_types")} - {"entity"}
    type_ = typed if typed in known else id_of(typed)
    if type_ not in known:
        names = (TYPES[id_].name if id_ in TYPES else id_ for id_ in known)
        raise InvalidInputError(f"There is no type {typed!r}.", f"Use one of: {', '.join(sorted(names))}.")
    return type_
