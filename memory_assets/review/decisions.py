"""The append-only log of decisions. A decision is stored when the caller's transaction ends."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Literal

from pydantic import Field

from memory_assets.errors import ConflictError
from memory_assets.models import Frozen
from memory_assets.review.candidates import Candidate, find_candidates
from memory_assets.store import Row, Session, dirty

Action = Literal["approve", "reject", "dismiss", "correct", "same", "forget", "confirm", "undo", "reopen"]
KEPT_BOTH = "kept beside the memories that are close to it"
"""The rule of an approval that no conflict card is to follow."""
OUTDATES = "is newer than a card that contradicts it"
"""The rule of a memory's renewed approval, which only keeps it above an older card that was approved in that step."""
CHOSEN = "was chosen over a newer memory"
"""The rule of a conflict settled for its older side, which `memory_queue` then takes for said anew."""
REFUSALS = ("reject", "dismiss", "forget")


class Decision(Frozen):
    id: str
    batch_id: str
    decided_at: datetime
    actor: str
    action: Action
    rule: str | None
    candidate_id: str
    link_id: str | None
    text: str
    scope: str
    replaces: tuple[str, ...]
    expires: date | None = None


class Outcome(Frozen):
    """What one call stored. Asking for what already holds stores nothing."""

    batch_id: str
    decisions: tuple[Decision, ...]
    withdrew: bool
    """Something that was published no longer holds as it was published."""
    warnings: tuple[str, ...] = ()
    """Other memories that the new one seems to contradict or repeat, a sentence for each."""
    replaced: dict[str, str] = Field(default_factory=dict)
    """The wording of each memory that it retired, by id."""
    kept: tuple[str, ...] = ()
    """The candidates that an undo left as they are, since a later decision has overtaken the one to undo."""
    message: str = ""
    """What an undo did and did not take back, in words."""


def decide(
    db: Session,
    action: Action,
    candidates: Sequence[Candidate],
    *,
    text: str | None = None,
    scope: str | Mapping[str, str] | None = None,
    typed_event_id: str | None = None,
    actor: str = "owner",
    rules: Mapping[str, str] | None = None,
    outdated_by: Mapping[str, Sequence[str]] | None = None,
) -> Outcome:
    """A candidate with newer memories in `outdated_by` is stored as already replaced, unless it leaves their scope."""
    rows, withdrew, warnings = [], False, []
    for candidate in candidates:
        approved = candidate.status in ("approved", "corrected")
        chosen = scope.get(candidate.id) if isinstance(scope, Mapping) else scope
        new_text, new_scope = text or candidate.text, chosen or candidate.scope
        if action in REFUSALS:
            # Only a dismissal leaves its words in the journal and the open history, so either may follow the other.
            if candidate.status == "rejected" and (candidate.action == "dismiss") == (action == "dismiss"):
                continue
        elif approved and not candidate.replaced_by and (new_text, new_scope) == (candidate.text, candidate.scope):
            continue
        replaces = () if approved or action in REFUSALS else candidate.replaces
        withdrew = withdrew or approved or bool(replaces)
        rows.append(
            snapshot(db, candidate)
            | {
                "actor": actor,
                "action": action,
                "rule": (rules or {}).get(candidate.id),
                "link_id": candidate.decision_id,
                "text": new_text,
                "scope": new_scope,
                "replaces": replaces,
                "typed_event_id": typed_event_id,
            }
        )
        if new_scope == candidate.scope and (newer_ids := (outdated_by or {}).get(candidate.id)):
            (newer,) = find_candidates(db, newer_ids[:1])
            rows.append(_renewal(db, newer, candidate.id, scope.get(newer.id) if isinstance(scope, Mapping) else None))
            warnings.append(f"“{new_text}” is kept as history only: you later said “{newer.text}”")
    outcome = append(db, rows, withdrew=withdrew)
    approvals = () if action in REFUSALS else outcome.decisions
    old_ids = [old for decision in approvals for old in decision.replaces]
    wordings = "select candidate_id, text from stg_verdicts where candidate_id in $ids"
    ended = [
        f"“{decision.text}” ended on {decision.expires}, so it is kept as history and not published."
        for decision in approvals
        if decision.expires and decision.expires < db.value("select day from stg_today")
    ]
    replaced = db.pairs(wordings, ids=old_ids) if old_ids else {}
    return outcome.model_copy(update={"replaced": replaced, "warnings": (*ended, *warnings)})


def _renewal(db: Session, memory: Candidate, outdated_id: str, scope: str | None) -> Row:
    step = {"actor": "owner", "action": "approve", "rule": OUTDATES, "link_id": memory.decision_id}
    wording = {"text": memory.text, "scope": scope or memory.scope, "typed_event_id": None}
    return snapshot(db, memory) | step | wording | {"replaces": (outdated_id,)}


def approve_by_policy(db: Session, rules: Mapping[str, str]) -> Outcome:
    """Approve candidates by id and rule, but none that anyone has decided on before, even if that was undone."""
    decided = set(db.column("select distinct candidate_id from decisions")) if rules else set()
    candidates = find_candidates(db, [id_ for id_ in rules if id_ not in decided])
    return decide(db, "approve", candidates, actor="policy", rules=rules)


def reopen(db: Session, candidates: Sequence[Candidate], *, actor: str, rule: str) -> Outcome:
    """Put decided candidates back in the queue."""
    stamp = {"actor": actor, "action": "reopen", "rule": rule, "replaces": (), "typed_event_id": None}
    rows = [snapshot(db, c) | stamp | {"link_id": c.decision_id, "text": c.text, "scope": c.scope} for c in candidates]
    return append(db, rows, withdrew=True)


def require_versions(candidates: Sequence[Candidate], versions: Mapping[str, str]) -> None:
    """Refuse to decide on a card that is no longer the one that the owner saw."""
    for candidate in candidates:
        if versions.get(candidate.id, candidate.version) != candidate.version:
            raise ConflictError(f"Candidate {candidate.id[:8]} has changed meanwhile.", "Look at it again.")


def append(db: Session, rows: Sequence[Row], *, withdrew: bool) -> Outcome:
    """Store rows as one batch, which undoes as one step, and mark what depends on them."""
    batch = {"batch_id": secrets.token_hex(8), "decided_at": datetime.now(UTC)}
    stamped = [row | batch | {"id": secrets.token_hex(8)} for row in rows]
    if stamped:
        db.insert("decisions", stamped)
        dirty.decisions_changed(db)
    return Outcome(
        batch_id=str(batch["batch_id"]),
        decisions=tuple(Decision(**row) for row in stamped),
        withdrew=withdrew,
    )


def snapshot(db: Session, candidate: Candidate) -> Row:
    """The columns of a decision that keep the candidate as it was."""
    kept = {"type", "category", "confidence", "expires", "origin", "claim_id", "run_id", "event_id", "quote"}
    first_scope = candidate.decision_id and db.value(
        "select proposed_scope from decisions where id = $id", id=candidate.decision_id
    )
    return candidate.model_dump(include=kept | {"source_type", "source_file", "said_at"}) | {
        "candidate_id": candidate.id,
        "proposed_text": candidate.memory_text,
        "proposed_scope": first_scope or candidate.scope,
    }
