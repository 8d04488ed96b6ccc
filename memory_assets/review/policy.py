"""Whether a new candidate waits for the owner. The first rule that matches decides."""

import re
from typing import NamedTuple

from memory_assets.config import ReviewSettings
from memory_assets.store import Row

TRUSTED_PRECISION = 0.95

_DIRECT = re.compile(
    r"\b(?:from now on|going forward|in (?:the )?future|for future reference|remember(?: that|:)|keep in mind that)",
    re.IGNORECASE,
)


class Ruling(NamedTuple):
    rule: str
    approve: bool = False


def rule_on(
    claim: Row, settings: ReviewSettings, *, local_precision: float, replaces: bool, corrects_rejected: bool
) -> Ruling:
    """Rule on a row of `stg_claims` that restates no earlier decision."""
    confidence = claim["confidence"]
    reasons_to_queue = {
        "replaces an approved memory": replaces,
        "differs from a rejected claim": corrects_rejected,
        f"comes from {claim['origin']}, not a conversation": claim["origin"] != "conversation",
        "rests on someone else's words": claim["role"] != "owner",
        "low confidence": confidence < settings.queue_below,
        "names a person, place or organisation": any(e["kind"] != "concept" for e in claim["entities"]),
        "found by the local extractor": claim["is_local"] and local_precision < TRUSTED_PRECISION,
        "does not stand alone": not claim["standalone"],
        "the session's only prompt may be a script's": claim["one_prompt"],
        "automatic approval is off": not settings.auto_approve,
    }
    for rule, applies in reasons_to_queue.items():
        if applies:
            return Ruling(rule)
    if confidence >= settings.approve_conversation_at:
        return Ruling("confident, from a conversation", approve=True)
    if confidence >= settings.approve_direct_at and _DIRECT.search(claim["quote"]):
        return Ruling("a direct statement", approve=True)
    return Ruling("not confident enough to skip review")
