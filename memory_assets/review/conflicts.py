"""Which approved memories a new claim contradicts. The answer is only ever a proposal to replace them."""

from memory_assets.review.similarity import Neighbours
from memory_assets.review.wording import opposes
from memory_assets.store import Row, Store


def find_replacements(
    store: Store, claims: dict[str, Row], memories: list[Row], near: Neighbours
) -> dict[str, list[str]]:
    """For pending candidates, given as id and leading claim: the ids of the memories that each would replace."""
    by_text = {memory["text"]: memory for memory in memories}
    return {
        candidate_id: [
            by_text[text]["id"]
            for text in near[claim["text"]]
            if text in by_text and by_text[text]["scope"] == claim["scope"] and opposes(claim["text"], text)
        ]
        for candidate_id, claim in claims.items()
    }
