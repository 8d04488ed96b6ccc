"""Whether a new candidate waits for the owner. The first rule that matches decides."""

import re
from typing import NamedTuple

from memory_assets.config import ReviewSettings
from memory_assets.extraction.local.names import find_entities
from memory_assets.store import Row

TRUSTED_PRECISION = 0.95

_NAMES = "names a person, place or organisation"
_DIRECT = re.compile(
    r"\b(?:from now on|going forward|in (?:the )?future|for future reference|remember(?: that|:)|keep in mind that)",
    re.IGNORECASE,
)


class Ruling(NamedTuple):
    rule: str
    approve: bool = False


def rule_on(claim: Row, settings: ReviewSettings, *, local_precision: float) -> Ruling:
    """Rule on a row of `stg_claims` by itself. The view `memory_queue` adds the rules that look at other decisions."""
    confidence = claim["confidence"]
    reasons_to_queue = {
        f"comes from {claim['origin']}, not a conversation": claim["origin"] != "conversation",
        "rests on someone else's words": claim["role"] != "owner",
        "low confidence": confidence < settings.queue_below,
        _NAMES: any(e["kind"] != "concept" for e in claim["entities"]),
        "found by the local extractor": claim["is_local"] and local_precision < TRUSTED_PRECISION,
        "does not stand alone": not claim["standalone"],
        "the session's only prompt may be a script's": claim["one_prompt"],
        "automatic approval is off": not settings.auto_approve,
    }
    for rule, applies in reasons_to_queue.items():
        if applies:
            return Ruling(rule)
    if confidence >= settings.approve_conversation_at:
        rule = "confident, from a conversation"
    elif confidence >= settings.approve_direct_at and _DIRECT.search(claim["quote"]):
        rule = "a direct statement"
    else:
        return Ruling("not confident enough to skip review")
    # A model that leaves out the names must not thereby skip the review.
    names = find_entities(claim["text"]) + find_entities(claim["quote"])
    return Ruling(_NAMES) if any(name.kind != "concept" for name in names) else Ruling(rule, approve=True)
