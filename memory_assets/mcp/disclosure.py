"""How much of a memory's provenance, and of the history, an agent is shown."""

from collections.abc import Sequence

from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.models import PRIVATE_SCOPE, normalise
from memory_assets.review.provenance import Evidence, trace
from memory_assets.search.masks import WITHHELD, load_mask
from memory_assets.search.results import Hit
from memory_assets.store import Row, Session, Store


def shared_memory(db: Session, typed: str) -> Row:
    """The id is looked up among shared memories only, so that no other candidate can be told from an unknown id."""
    prefix = typed.strip("<!-> \n").lower().removeprefix("memory:")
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
    """The quote that was on the card, unless its source is private or it says what the owner corrected.

    Repeats that were folded in are left out: they are raw history, which the owner has not seen.
    """
    if memory["corrected"]:
        return []
    mask = load_mask(db)
    masked = (
        evidence.model_copy(update={"quote": mask(evidence.quote), "locator": mask(evidence.locator)})
        for evidence in trace(db, memory["id"]).evidence
        if evidence.scope != PRIVATE_SCOPE
        and (evidence.event_id, evidence.quote) == (memory["event_id"], memory["quote"])
    )
    return [evidence for evidence in masked if normalise(evidence.quote.replace(WITHHELD, ""))]


def masked_hits(store: Store, hits: Sequence[Hit]) -> list[Hit]:
    """With their words masked. A hit that matched only in what is masked would give that away, so it goes.

    So does the answer that it brought.
    """
    if not hits:
        return []
    with store.read() as db:
        mask = load_mask(db)
    kept: list[Hit] = []
    for hit in hits:
        if hit.answers and not (kept and kept[-1].id == hit.answers):
            continue
        # The text may be a passage that was cut in the middle of a quote.
        text = mask(f"…{hit.text}…")[1:-1]
        if text == hit.text or any(hit.snippet[start:end] in text for start, end in hit.highlights):
            # A note's path repeats its title.
            labels = {"title": hit.title and mask(hit.title), "locator": mask(hit.locator)}
            kept.append(hit.model_copy(update={"text": text, **labels}))
    return kept
