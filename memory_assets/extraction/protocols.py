"""The two public seams: a provider talks to a service, and a strategy gets JSON out of a model."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from memory_assets.extraction.models import Usage

JsonSchema = dict[str, Any]
Stop = Literal["complete", "truncated", "refused", "malformed"]


@dataclass(frozen=True)
class Request:
    """One question to a model, in no vendor's terms."""

    model: str
    system: str
    user: str
    max_tokens: int
    temperature: float | None = None
    output_schema: JsonSchema | None = None
    """The reply's text must follow this schema."""
    tool_schema: JsonSchema | None = None
    """The model must call a tool whose arguments follow this schema."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_arguments: str | None = None
    """The JSON that the model passed to the tool, if it called it."""
    stop: Stop = "complete"
    usage: Usage = field(default_factory=Usage)


@runtime_checkable
class Provider(Protocol):
    def complete(self, request: Request) -> Reply:
        """Make one attempt, from any thread. On failure raise LLMError or ConfigurationError."""


@runtime_checkable
class Strategy(Protocol):
    def prepare(self, request: Request, schema: JsonSchema) -> Request:
        """Change the request so that the answer follows the schema."""

    def read(self, reply: Reply) -> str:
        """The part of the reply that holds the JSON."""
