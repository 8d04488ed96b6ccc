"""From a conversation to claims: select the owner's lasting statements, then word and describe each."""

import hashlib
import re
from functools import cached_property
from pathlib import Path

from memory_assets.extraction.dates import dated, mentions_time
from memory_assets.extraction.local.classifier import LABELS, WEIGHTS, Model, load_model
from memory_assets.extraction.local.confidence import confidence
from memory_assets.extraction.local.names import find_entities
from memory_assets.extraction.local.selection import THRESHOLDS, Statement, statements
from memory_assets.extraction.local.surroundings import Setting, settings
from memory_assets.extraction.local.wording import entry_for
from memory_assets.extraction.models import Claim, Conversation, Entity
from memory_assets.models import Category, ScopeHint

RULES_VERSION = 11
"""Raise it with any change to this package's rules, so that stored results are computed again."""

PRECISION_AT_THRESHOLD = 0.84
"""The share of claims at 0.9 and above that are right: the lower bound from `training.scoring`."""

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

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights

    @cached_property
    def model(self) -> str:
        return f"local-{RULES_VERSION}-{hashlib.sha256(self._weights.read_bytes()).hexdigest()[:8]}"

    def reads_date(self, conversation: Conversation) -> bool:
        return any(m.role == "owner" and not m.context and mentions_time(m.text) for m in conversation.messages)

    def find(self, conversation: Conversation) -> list[Claim]:
        model = load_model(self._weights)
        return [
            _claim(statement, setting, model)
            for setting in settings(conversation)
            for statement in statements(setting, model, THRESHOLDS[setting.channel])
        ]


def _claim(statement: Statement, setting: Setting, model: Model) -> Claim:
    message, quote = setting.message, statement.sentence.text
    entry = entry_for(
        statement.sentence, statement.type, setting.title, lambda text: model.leans(text, setting.channel)
    )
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
        confidence=confidence(statement, entry, setting.channel, model),
        reasoning=f"{reason}." if entry.standalone else f"{reason}, but it needs rewording to stand alone.",
        category=category,
        scope_hint=_scope_hint(entry.text) if statement.type == "self_correction" else None,
        entities=_entities(statement, entry.text, setting.channel),
        standalone=entry.standalone,
        expires=expires,
    )


def _entities(statement: Statement, text: str, channel: str) -> tuple[Entity, ...]:
    found = {each.name: each for each in find_entities(text) + find_entities(statement.sentence.text)}.values()
    if channel == "agent" and statement.type not in ("fact", "relationship_context"):
        # In a rule about code, Phoenix and Aurora are tools.
        return tuple(each for each in found if each.kind != "place")
    return tuple(found)


def _scope_hint(text: str) -> ScopeHint:
    if _ABOUT_WORKSPACE.search(text):
        return "workspace_specific"
    return "agent_specific" if _ABOUT_AGENT.search(text) else "user_general"
