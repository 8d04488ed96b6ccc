"""Memories that are offered for another look, and the owner's answer that one is still true."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from memory_assets.errors import InvalidInputError
from memory_assets.review.candidates import ApprovedMemory, find_candidates
from memory_assets.store import Session, dirty


class StaleMemory(ApprovedMemory):
    reason: Literal["evidence edited away", "not reinforced"]
    reinforced_at: datetime


def list_stale(db: Session) -> list[StaleMemory]:
    """The longest neglected first."""
    rows = db.rows("select * from memories join stale_memories using (id) order by reinforced_at, id")
    return [StaleMemory(**row) for row in rows]


def confirm(db: Session, ids: Sequence[str]) -> list[str]:
    """Record that these memories are still true, and return their whole ids. Their lines take today's date."""
    found = [candidate.id for candidate in find_candidates(db, ids)]
    current = set(db.column("select id from memories"))
    for id_ in found:
        if id_ not in current:
            raise InvalidInputError(f"{id_[:8]} is not a current memory.", "`memory show` lists those that are.")
    if found:
        db.insert("confirmations", ({"memory_id": id_, "confirmed_at": datetime.now(UTC)} for id_ in found))
        dirty.mark(db, "approved_memories")
    return found
