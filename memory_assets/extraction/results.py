"""What the library returns: merged memories, their relationships, and how the extraction went."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from pydantic import Field

from memory_assets.extraction.errors import ExtractionError
from memory_assets.extraction.models import Entity, Usage
from memory_assets.models import Category, Frozen, ScopeHint

Status = Literal["success", "partial", "failed"]


class Evidence(Frozen):
    """Words that stand verbatim at `start` in a message."""

    message_id: str
    quote: str
    start: int


class ExtractedMemory(Frozen):
    """A claim merged with its duplicates. Nobody has reviewed it."""

    id: str
    workspace_id: str
    type: str
    content: str = Field(min_length=3)
    confidence: float = Field(ge=0, le=1)
    reasoning: str
    category: Category
    evidence: tuple[Evidence, ...] = Field(min_length=1)
    entities: tuple[Entity, ...] = ()
    scope_hint: ScopeHint | None = None
    standalone: bool = True
    expires: date | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    @property
    def source_message_ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(evidence.message_id for evidence in self.evidence))


class Relationship(Frozen):
    """A directed link between two memories of one workspace."""

    id: str
    from_memory_id: str
    to_memory_id: str
    type: str
    confidence: float = Field(ge=0, le=1)


@dataclass(frozen=True)
class ExtractionResult:
    """`partial` means that something was dropped or cut off; `errors` says what."""

    conversation_id: str
    status: Status
    memories: tuple[ExtractedMemory, ...] = ()
    relationships: tuple[Relationship, ...] = ()
    errors: tuple[ExtractionError, ...] = ()
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class BatchResult:
    """One result for each conversation, in the order given."""

    results: tuple[ExtractionResult, ...]

    @property
    def total_memories(self) -> int:
        return sum(len(result.memories) for result in self.results)

    @property
    def total_relationships(self) -> int:
        return sum(len(result.relationships) for result in self.results)

    @property
    def failed(self) -> int:
        return sum(result.status == "failed" for result in self.results)

    @property
    def succeeded(self) -> int:
        """Partial results count too."""
        return len(self.results) - self.failed

    @property
    def usage(self) -> Usage:
        return sum((result.usage for result in self.results), Usage())
