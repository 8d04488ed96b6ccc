"""How much of a memory's provenance, and of the history, an agent is shown."""

from collections.abc import Sequence

from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.models import PRIVATE_SCOPE
from memory_assets.retrieval.masking import load_mask
from memory_assets.retrieval.search.results import Hit
from memory_assets.review.provenance import Evidence, trace
from memory_assets.store import Row, Session, Store

MOST_QUOTES = 5


def shared_memory(db: Session, typed: str) -> Row:
    """The id is looked up among shared memories only, so that no other candidate can be told from an unknown id."""
    prefix = typed.strip().lower().removeprefix("memory:")
    found = db.rows(
        """select m.*, d.actor, d.rule from memories m join decisions d on d.id = m.decision_id
           where m.scope <> $private and starts_with(m.id, $prefix) and $prefix <> ''""",
        private=PRIVATE_SCOPE,
        prefix=prefix,
    )
    if not found:
        raise NotFoundError("No memory has that id.", "`recall` gives the ids.")
    if len(found) > 1:
        raise InvalidInputError("Several memories start with that id.", "Give more of it.")
    return found[0]


def shared_evidence(db: Session, memory: Row) -> list[Evidence]:
    """The latest quotes from sources that are not private. Those of a corrected memory say what the owner refused."""
    if memory["corrected"]:
        return []
    mask = load_mask(db)
    return [
        evidence.model_copy(update={"quote": mask(evidence.quote)})
        for evidence in trace(db, memory["id"]).evidence
        # A later proposal that was folded in has not been reviewed.
        if evidence.scope != PRIVATE_SCOPE and (evidence.role == "owner" or evidence.event_id == memory["event_id"])
    ][-MOST_QUOTES:]


def masked_hits(store: Store, hits: Sequence[Hit]) -> list[Hit]:
    """With `text` and `title` masked. A hit that matched only in what is masked would give that away, so it goes."""
    if not hits:
        return []
    with store.read() as db:
        mask = load_mask(db)
    kept = []
    for hit in hits:
        # The text may be a passage that was cut in the middle of a quote.
        text = mask(f"…{hit.text}…")[1:-1]
        if text == hit.text or any(hit.snippet[start:end] in text for start, end in hit.highlights):
            kept.append(hit.model_copy(update={"text": text, "title": hit.title and mask(hit.title)}))
    return kept
