"""What a claim must pass, whichever engine made it. Above all, its quote must be real."""

import re
from collections.abc import Iterator, Mapping

import pydantic

from memory_assets.extraction.errors import ValidationError
from memory_assets.extraction.memory_types import MemoryType
from memory_assets.extraction.models import ENTITY, Claim, Conversation, Dropped, Findings, Message
from memory_assets.models import normalise

MIN_LENGTH = 3
HEARSAY_CONFIDENCE = 0.69
"""The most for a claim that rests on anyone's words but the owner's, so that it is always reviewed."""

_LOOKALIKES = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "–—-") for mark in marks}


def validate(findings: Findings, conversation: Conversation, types: Mapping[str, MemoryType]) -> Findings:
    """Keep the claims of these types that pass, one for each key and message, and note the others."""
    kept: dict[tuple[str, str], Claim] = {}
    dropped = list(findings.dropped)

    def admit(claim: Claim) -> Claim | None:
        try:
            claim = _anchored(claim, conversation)
            if claim.type in types:
                claim = _conforming(claim, types[claim.type])
        except ValidationError as error:
            if claim.type in types:
                dropped.append(Dropped(type=claim.type, reason=error.cause))
            return None
        slot = (claim.key, claim.message_id)
        if claim.type in types and (slot not in kept or claim.confidence > kept[slot].confidence):
            kept[slot] = claim
        return claim

    for proposed in findings.claims:
        claim = admit(proposed)
        if claim and claim.type != ENTITY and ENTITY in types:
            for name in _names_in(claim):
                admit(name)
    return findings.model_copy(update={"claims": tuple(kept.values()), "dropped": tuple(dropped)})


def _anchored(claim: Claim, conversation: Conversation) -> Claim:
    """The claim with the source's exact words as its quote, and no more confidence than they can bear."""
    entry, quote = " ".join(claim.memory_entry.split()), claim.quote.strip()
    if len(entry) < MIN_LENGTH:
        raise ValidationError(f"The entry is shorter than {MIN_LENGTH} characters.")
    if len(quote) < MIN_LENGTH:
        raise ValidationError(f"The quote is shorter than {MIN_LENGTH} characters.")
    # Models misnumber messages, so the one that is named is only the first place to look.
    speakers = sorted(
        (m for m in conversation.messages if not m.context and m.role != "machine"),
        key=lambda m: (m.id != claim.message_id, m.role != "owner"),
    )
    found = next(((m, at) for m in speakers for at in _occurrences(quote, m, claim.quote_start)), None)
    if not found:
        raise ValidationError("The quote is not in the prose of any message.")
    message, (start, end) = found
    quote = message.text[start:end]
    firsthand = message.role == "owner" and (claim.type == ENTITY or _supports(quote, entry))
    return claim.model_copy(
        update={
            "message_id": message.id,
            "quote": quote,
            "quote_start": start,
            "memory_entry": entry,
            "confidence": claim.confidence if firsthand else min(claim.confidence, HEARSAY_CONFIDENCE),
        }
    )


def _occurrences(quote: str, message: Message, hint: int | None) -> Iterator[tuple[int, int]]:
    """Exact matches, then those that differ only in case, spacing or the style of quotation marks."""
    prose = message.prose
    for span in prose:
        for begin in (max(span.start, hint or 0), span.start):
            if (start := message.text.find(quote, begin, span.end)) >= 0:
                yield start, start + len(quote)
    words = ("".join(_LOOKALIKES.get(c) or re.escape(c) for c in word) for word in quote.split())
    loose = re.compile(r"\s+".join(words), re.IGNORECASE)
    for span in prose:
        if match := loose.search(message.text, span.start, span.end):
            yield match.span()


def _supports(quote: str, entry: str) -> bool:
    """Whether the entry draws on the quote at all. One that hangs on a bare "yes" rests on other words.

    Runs of three letters are compared, which needs no knowledge of the language.
    """
    said, claimed = (
        {text[i : i + 3] for i in range(max(len(text) - 2, 1))} for text in (normalise(quote), normalise(entry))
    )
    return len(said & claimed) >= len(claimed) / 5


def _conforming(claim: Claim, kind: MemoryType) -> Claim:
    if claim.type == ENTITY and not claim.entities:
        raise ValidationError("The entity has no name and kind.")
    if kind.schema:
        try:
            details = kind.schema.model_validate(claim.metadata).model_dump(mode="json", exclude_none=True)
        except pydantic.ValidationError:
            raise ValidationError("The details do not fit the type's schema.") from None
        others = {key: value for key, value in claim.metadata.items() if value is not None}
        claim = claim.model_copy(update={"metadata": others | details})
    try:
        # One that refuses by raising returns None.
        verdict = kind.validator(claim) if kind.validator else None
        accepted = verdict is None or bool(verdict)
    except Exception as error:
        raise ValidationError(f"The type's validator raised {type(error).__name__}.") from error
    if not accepted:
        raise ValidationError("The type's validator refused it.")
    return claim


def _names_in(claim: Claim) -> Iterator[Claim]:
    """An entity claim, on the same evidence, for each name that the quote really holds."""
    for entity in claim.entities:
        if len(entity.name) >= MIN_LENGTH and normalise(entity.name) in normalise(claim.quote):
            yield Claim(
                type=ENTITY,
                message_id=claim.message_id,
                quote=claim.quote,
                quote_start=claim.quote_start,
                memory_entry=entity.name,
                confidence=claim.confidence,
                reasoning=f"Named in a {claim.type} claim.",
                category="relationship" if entity.kind == "person" else "fact",
                entities=(entity,),
            )
