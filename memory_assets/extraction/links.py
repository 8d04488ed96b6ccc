"""From validated claims to memories and relationships, with ids that depend only on what is said."""

from collections.abc import Iterable, Sequence

from memory_assets.extraction.models import ENTITY, Claim, Link
from memory_assets.extraction.results import Evidence, ExtractedMemory, Relationship
from memory_assets.models import digest

MENTIONS = "mentions"


def merge_claims(claims: Iterable[Claim], workspace_id: str) -> tuple[ExtractedMemory, ...]:
    """One memory for each key: the most confident wording, with everyone's evidence and metadata."""
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(claim.key, []).append(claim)
    return tuple(_memory(group, workspace_id) for group in groups.values())


def connect(claims: Sequence[Claim], proposed: Iterable[Link]) -> list[Link]:
    """The links that have both ends among these claims, and one from each claim to each entity it names."""
    keys = {claim.key for claim in claims}
    mentions = (
        Link(source=claim.key, target=entity.key, type=MENTIONS, confidence=claim.confidence)
        for claim in claims
        if claim.type != ENTITY
        for entity in claim.entities
    )
    best: dict[tuple[str, str, str], Link] = {}
    for link in (*proposed, *mentions):
        slot = (link.source, link.target, link.type)
        joins_two = link.source != link.target and {link.source, link.target} <= keys
        if joins_two and (slot not in best or link.confidence > best[slot].confidence):
            best[slot] = link
    return list(best.values())


def relationship(link: Link, workspace_id: str) -> Relationship:
    source, target = digest(workspace_id, link.source), digest(workspace_id, link.target)
    return Relationship(
        id=digest(source, target, link.type),
        from_memory_id=source,
        to_memory_id=target,
        type=link.type,
        confidence=link.confidence,
    )


def _memory(group: list[Claim], workspace_id: str) -> ExtractedMemory:
    best = max(group, key=lambda claim: claim.confidence)
    best_last = [*group, best]
    evidence = (Evidence(message_id=c.message_id, quote=c.quote, start=c.quote_start or 0) for c in group)
    return ExtractedMemory(
        id=digest(workspace_id, best.key),
        workspace_id=workspace_id,
        type=best.type,
        content=best.memory_entry,
        confidence=best.confidence,
        reasoning=best.reasoning,
        category=best.category,
        evidence=tuple(dict.fromkeys(evidence)),
        entities=tuple({entity.key: entity for claim in best_last for entity in claim.entities}.values()),
        scope_hint=best.scope_hint,
        standalone=best.standalone,
        expires=best.expires,
        metadata={key: value for claim in best_last for key, value in claim.metadata.items()},
    )
