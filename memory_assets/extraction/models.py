"""What goes into an extractor and what comes out."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field

from memory_assets.models import Category, Channel, Frozen, Role, ScopeHint, Span, normalise

EntityKind = Literal["person", "organisation", "place", "concept"]

ENTITY = "entity"
"""The type whose memories are names. They merge by name and kind, where all others merge by their text."""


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
    interrupted: bool = False
    """The owner cut this turn of an assistant's short."""

    @property
    def prose(self) -> list[Span]:
        """The ranges that the author wrote as prose, neighbours joined."""
        joined: list[Span] = []
        for span in (Span("own", 0, len(self.text)),) if self.spans is None else self.spans:
            if span.kind != "own" or not self.text[span.start : span.end].strip():
                continue
            if joined and not self.text[joined[-1].end : span.start].strip():
                span = Span("own", joined.pop().start, span.end)
            joined.append(span)
        return joined


class Conversation(Frozen):
    """A thread, an agent session or a passage of a note."""

    id: str
    messages: tuple[Message, ...]
    channel: Channel = "agent"
    title: str | None = None

    @property
    def has_owner_prose(self) -> bool:
        return any(m.role == "owner" and not m.context and m.prose for m in self.messages)


class Entity(Frozen):
    """A name in a claim. Several `readings` mean that the text leaves open what it names."""

    name: str
    kind: EntityKind
    readings: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{ENTITY}:{self.kind}:{normalise(self.name)}"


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
    metadata: dict[str, Any] = Field(default_factory=dict)
    quote_start: int | None = None
    """Where the quote begins in the message's text. Validation sets it."""

    @property
    def key(self) -> str:
        """What two claims share when they say the same thing."""
        if self.type == ENTITY and self.entities:
            return self.entities[0].key
        return f"{self.type}:{normalise(self.memory_entry)}"


class Link(Frozen):
    """A relationship as an engine proposes it, between the keys of two claims."""

    source: str
    target: str
    type: str = Field(min_length=1)
    confidence: float = Field(ge=0, le=1)


class Usage(Frozen):
    """What was paid for. The local engine uses nothing."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )


class Dropped(Frozen):
    """A claim that failed validation. The reason quotes none of its text."""

    type: str
    reason: str


class Findings(Frozen):
    """One pass of an engine over one conversation."""

    claims: tuple[Claim, ...] = ()
    links: tuple[Link, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    usage: Usage = Field(default_factory=Usage)
    truncated: bool = False
    """The reply was cut off, and these are the claims before the cut."""
