"""What goes into an extractor and what comes out."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field

from memory_assets.models import Category, Channel, Frozen, Role, ScopeHint, Span

EntityKind = Literal["person", "organisation", "place", "concept"]


class Message(Frozen):
    id: str
    role: Role
    text: str
    spans: tuple[Span, ...] | None = None
    """None means that all of the text is the author's own prose."""
    author: str | None = None
    ts: datetime | None = None
    context: bool = False
    """Shown for understanding only: no claim may quote it."""


class Conversation(Frozen):
    """A thread, an agent session or a passage of a note."""

    id: str
    messages: tuple[Message, ...]
    channel: Channel = "agent"
    title: str | None = None


class Entity(Frozen):
    """A name in a claim. Several `readings` mean that the text leaves open what it names."""

    name: str
    kind: EntityKind
    readings: tuple[str, ...] = ()


class Claim(Frozen):
    """What an engine proposes, before it is validated and merged with its duplicates."""

    type: str
    message_id: str
    quote: str
    memory_entry: str
    confidence: float = Field(ge=0, le=1)
    reasoning: str
    category: Category
    scope_hint: ScopeHint | None = None
    entities: tuple[Entity, ...] = ()
    standalone: bool = True
    """False when the entry still points at something outside itself and needs the owner's edit."""
    expires: date | None = None
    metadata: dict[str, Any] = {}
