"""From a conversation to claims: split, filter, classify, word."""

import hashlib
from functools import cached_property

from memory_assets.extraction.local.classifier import LABELS, WEIGHTS, classify, looks_promising
from memory_assets.extraction.local.markup import render
from memory_assets.extraction.local.names import find_entities
from memory_assets.extraction.local.sentences import sentences
from memory_assets.extraction.models import Claim, Conversation
from memory_assets.models import Category

RULES_VERSION = 1
PRECISION_AT_THRESHOLD = 0.0
"""Not measured yet, so nothing is approved automatically."""

_CATEGORIES: dict[str, Category] = {
    "self_preference": "preference",
    "self_correction": "preference",
    "self_knowledge": "identity",
    "relationship_context": "relationship",
    "workspace_convention": "business",
    "decision": "business",
    "fact": "fact",
}


class LocalEngine:
    types = frozenset(LABELS[1:])

    @cached_property
    def model(self) -> str:
        return f"local-{RULES_VERSION}-{hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]}"

    def find(self, conversation: Conversation) -> list[Claim]:
        channel = conversation.channel if conversation.channel in ("agent", "note") else "message"
        claims = []
        for message in conversation.messages:
            if message.role != "owner" or message.context:
                continue
            for sentence in sentences(message):
                text = render(sentence.text)
                if not 10 <= len(text) <= 400 or not looks_promising(text, channel):
                    continue
                odds = classify(text, channel)
                if odds[0] > 0.35:
                    continue
                label = LABELS[1 + int(odds[1:].argmax())]
                claims.append(
                    Claim(
                        type=label,
                        message_id=message.id,
                        quote=sentence.text,
                        memory_entry=text,
                        confidence=round(float(1 - odds[0]), 3),
                        reasoning="Reads as a lasting statement.",
                        category=_CATEGORIES[label],
                        scope_hint="user_general" if label == "self_correction" else None,
                        entities=find_entities(sentence.text),
                    )
                )
        return claims
