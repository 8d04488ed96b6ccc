"""The owner's answer that a memory offered for another look is still true."""

from collections.abc import Sequence
from datetime import UTC, datetime

from memory_assets.errors import InvalidInputError
from memory_assets.review.candidates import find_candidates
from memory_assets.store import Session, dirty


def confirm(db: Session, ids: Sequence[str]) -> list[str]:
    """Record that these memories are still true, and return their whole ids. Their lines take today's date."""
    found = [candidate.id for candidate in find_candidates(db, ids)]
    current = db.pairs("select id, decision_id from memories")
    for id_ in found:
        if id_ not in current:
            raise InvalidInputError(f"{id_[:8]} is not a current memory.", "`memory show` lists those that are.")
    if found:
        now = datetime.now(UTC)
        rows = ({"memory_id": id_, "decision_id": current[id_], "confirmed_at": now} for id_ in found)
        db.insert("confirmations", rows)
        dirty.decisions_changed(db)
    return found


def withdraw(db: Session, ids: Sequence[str], confirmed_at: datetime, now: datetime) -> None:
    db.execute(
        "update confirmations set undone_at = $now where memory_id in $ids and confirmed_at = $then",
        now=now,
        ids=list(ids),
        then=confirmed_at,
    )
    dirty.decisions_changed(db)
