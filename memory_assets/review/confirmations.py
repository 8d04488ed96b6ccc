"""The owner's answer that a memory offered for another look is still true."""

from collections.abc import Sequence
from datetime import UTC, datetime

from memory_assets.errors import InvalidInputError
from memory_assets.review.candidates import find_candidates
from memory_assets.store import Session, dirty


def confirm(db: Session, ids: Sequence[str]) -> list[str]:
    """Record that these memories are still true, and return their whole ids. Their lines take today's date."""
    found = [candidate.id for candidate in find_candidates(db, ids)]
    current = set(db.column("select id from memories"))
    for id_ in found:
        if id_ not in current:
            raise InvalidInputError(f"{id_[:8]} is not a current memory.", "`memory show` lists those that are.")
    if found:
        db.insert("confirmations", ({"memory_id": id_, "confirmed_at": datetime.now(UTC)} for id_ in found))
        dirty.decisions_changed(db)
    return found
