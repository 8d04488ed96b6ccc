"""Extraction from a conversation as it happens."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from memory_assets.extraction.errors import ConfigurationError, ExtractionError, ValidationError
from memory_assets.extraction.inputs import MessageLike, as_messages
from memory_assets.extraction.models import Conversation, Message
from memory_assets.extraction.recipe import Outcome, Recipe, errors_of
from memory_assets.extraction.results import ExtractedMemory, ExtractionResult, Relationship
from memory_assets.models import Channel

CONTEXT_MESSAGES = 4


@dataclass(frozen=True)
class Update:
    """What some new messages changed."""

    new_memories: tuple[ExtractedMemory, ...] = ()
    updated_memories: tuple[ExtractedMemory, ...] = ()
    new_relationships: tuple[Relationship, ...] = ()
    errors: tuple[ExtractionError, ...] = ()


@dataclass(frozen=True)
class State:
    memories: tuple[ExtractedMemory, ...]
    relationships: tuple[Relationship, ...]
    message_count: int
    pending_messages: int
    """Messages whose call failed. They are sent again with the next ones."""
    finalized: bool


class IncrementalExtractor:
    """Each call sends the new messages, a few before them, and the memories so far."""

    def __init__(self, recipe: Recipe, conversation_id: str, channel: Channel) -> None:
        self._recipe = recipe
        self._conversation = Conversation(id=conversation_id, messages=(), channel=channel)
        self._messages: list[Message] = []
        self._read = 0
        self._outcomes: list[Outcome] = []
        self._result = recipe.result(conversation_id, [])
        self._finalized = False
        self._listeners: dict[str, list[Callable[[Any], object]]] = {"memory": [], "relationship": []}
        self._lock = threading.RLock()

    @property
    def state(self) -> State:
        count = len(self._messages)
        return State(self._result.memories, self._result.relationships, count, count - self._read, self._finalized)

    def on(self, event: Literal["memory", "relationship"], listener: Callable[[Any], object] | None = None) -> Any:
        """Call the listener with each new or updated memory, or each new relationship. Also a decorator."""
        if event not in self._listeners:
            raise ConfigurationError(f"There is no event {event}.", "Choose memory or relationship.")
        if listener is None:
            return lambda decorated: self.on(event, decorated)
        self._listeners[event].append(listener)
        return listener

    def add_messages(self, messages: Iterable[MessageLike] | MessageLike) -> Update:
        """A failed call comes back in `errors`. Malformed messages raise, and none of them is added."""
        with self._lock:
            if self._finalized:
                raise ValidationError("This conversation has been finalized.", "Start another extractor.")
            self._messages += as_messages(messages, self._messages)
            return self._catch_up()

    def finalize(self) -> ExtractionResult:
        """Try any pending messages once more, and return the result for the whole conversation."""
        with self._lock:
            if not self._finalized:
                self._catch_up()
                self._finalized = True
            return self._result

    async def add_messages_async(self, messages: Iterable[MessageLike] | MessageLike) -> Update:
        """Listeners are called from a worker thread."""
        return await asyncio.to_thread(self.add_messages, messages)

    async def finalize_async(self) -> ExtractionResult:
        return await asyncio.to_thread(self.finalize)

    def _catch_up(self) -> Update:
        if self._read == len(self._messages):
            return Update()
        earlier = self._messages[max(self._read - CONTEXT_MESSAGES, 0) : self._read]
        window = (*(m.model_copy(update={"context": True}) for m in earlier), *self._messages[self._read :])
        outcome = self._recipe.attempt(self._conversation.model_copy(update={"messages": window}), self._outcomes)
        self._record(outcome)
        before, self._result = self._result, self._recipe.result(self._conversation.id, self._outcomes)
        memories = {memory.id: memory for memory in before.memories}
        links = {link.id for link in before.relationships}
        update = Update(
            tuple(m for m in self._result.memories if m.id not in memories),
            tuple(m for m in self._result.memories if memories.get(m.id, m) != m),
            tuple(link for link in self._result.relationships if link.id not in links),
            tuple(errors_of(outcome)),
        )
        self._emit("memory", (*update.new_memories, *update.updated_memories))
        self._emit("relationship", update.new_relationships)
        return update

    def _record(self, outcome: Outcome) -> None:
        """An attempt covers the messages of a failed one before it, so it takes over its place and cost."""
        if self._outcomes and isinstance(self._outcomes[-1], ExtractionError):
            usage = outcome.usage + self._outcomes.pop().usage
            if isinstance(outcome, ExtractionError):
                outcome.usage = usage
            else:
                outcome = outcome.model_copy(update={"usage": usage})
        self._outcomes.append(outcome)
        if not isinstance(outcome, ExtractionError):
            self._read = len(self._messages)

    def _emit(self, event: str, items: Iterable[object]) -> None:
        for item in items:
            for listener in self._listeners[event]:
                listener(item)
