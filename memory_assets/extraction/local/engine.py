"""From a conversation to claims: select the owner's lasting statements, then word and describe each."""

import hashlib
import re
from functools import cached_property

from memory_assets.extraction.dates import dated, mentions_time
from memory_assets.extraction.local.classifier import LABELS, WEIGHTS
from memory_assets.extraction.local.confidence import confidence
from memory_assets.extraction.local.names import find_entities
from memory_assets.extraction.local.selection import Statement, statements
from memory_assets.extraction.local.wording import entry_for
from memory_assets.extraction.models import Claim, Conversation, Message
from memory_assets.models import Category, ScopeHint

RULES_VERSION = 9
"""Raise it with any change to this package's rules, so that stored results are computed again."""

PRECISION_AT_THRESHOLD = 0.81
"""The share of claims at 0.9 and above that are right: the lower bound from `training.calibration`."""

_CHANNELS = {"agent": "agent", "skill": "agent", "note": "note"}
"""The classifier knows three; all correspondence is a message to it."""

_DESCRIPTIONS: dict[str, tuple[Category, str]] = {
    "self_preference": ("preference", "You say how you like things in general"),
    "self_correction": ("preference", "You correct the assistant in a way that should hold next time"),
    "self_knowledge": ("identity", "You say what you know well, or do not"),
    "relationship_context": ("relationship", "You say who someone is to you"),
    "workspace_convention": ("business", "You state a rule of this project"),
    "decision": ("business", "You state a lasting choice"),
    "fact": ("fact", "You state a lasting fact about yourself"),
}
_IDENTITY = re.compile(
    r"\b(?:my (?:name|pronouns|birthday)|I(?: am|'m) (?:an?|from|\d+)|I (?:live|was born|grew up))\b", re.I
)
_ABOUT_WORKSPACE = re.compile(
    r"\b(?:(?:this|our|the) (?:repo|repository|project|code ?base|package|service|app)|here|we|our)\b"
    r"|\w/\w+[/.]|\w\.(?:py|go|rs|tsx?|jsx?|json|toml|ya?ml)\b",
    re.IGNORECASE,
)
_ABOUT_AGENT = re.compile(r"\b(?:sub-?agents?|plan mode|claude|codex|cursor|copilot|gemini|\w+ tool)\b(?!\.md)", re.I)


class LocalEngine:
    """Finds claims in English text with no key and no network. The model loads on first use."""

    types = frozenset(LABELS[1:])

    @cached_property
    def model(self) -> str:
        return f"local-{RULES_VERSION}-{hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]}"

    def reads_date(self, conversation: Conversation) -> bool:
        return any(m.role == "owner" and not m.context and mentions_time(m.text) for m in conversation.messages)

    def find(self, conversation: Conversation) -> list[Claim]:
        channel = _CHANNELS.get(conversation.channel, "message")
        title = conversation.title if channel == "note" else None
        return [
            _claim(statement, message, title)
            for message in conversation.messages
            if message.role == "owner" and not message.context
            for statement in statements(message, channel)
        ]


def _claim(statement: Statement, message: Message, title: str | None) -> Claim:
    quote = statement.sentence.text
    entry = entry_for(statement.sentence, statement.type, title)
    category, reason = _DESCRIPTIONS[statement.type]
    text, expires = dated(entry.text, message.ts.date()) if message.ts else (entry.text, None)
    if expires:
        category, reason = "temporal", f"{reason}, with an end date"
    elif statement.type == "fact" and _IDENTITY.search(entry.text):
        category = "identity"
    return Claim(
        type=statement.type,
        message_id=message.id,
        quote=quote,
        memory_entry=text,
        confidence=confidence(statement, entry),
        reasoning=f"{reason}." if entry.standalone else f"{reason}, but it needs rewording to stand alone.",
        category=category,
        scope_hint=_scope_hint(entry.text) if statement.type == "self_correction" else None,
        entities=tuple({each.name: each for each in find_entities(entry.text) + find_entities(quote)}.values()),
        standalone=entry.standalone,
        expires=expires,
    )


def _scope_hint(text: str) -> ScopeHint:
    if _ABOUT_WORKSPACE.search(text):
        return "workspace_specific"
    return "agent_specific" if _ABOUT_AGENT.search(text) else "user_general"
