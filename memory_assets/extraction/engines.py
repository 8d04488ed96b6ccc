"""An engine proposes claims. The pipeline and the library both go through `analyse`, which validates them."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from memory_assets.extraction.errors import unreadable_reply
from memory_assets.extraction.memory_types import MemoryType
from memory_assets.extraction.models import ENTITY, Claim, Conversation, Findings
from memory_assets.extraction.profiles import Profile
from memory_assets.extraction.validation import validate


class Engine(Protocol):
    @property
    def model(self) -> str: ...

    def serves(self, kind: MemoryType) -> bool: ...

    def reads_date(self, conversation: Conversation) -> bool:
        """Whether the same words could give other claims on another day, as "until Friday" does."""

    def estimate(self, conversation: Conversation, types: Sequence[MemoryType]) -> int:
        """About how many tokens `propose` would send."""

    def propose(self, conversation: Conversation, types: Sequence[MemoryType], known: Sequence[Claim]) -> Findings: ...


class Classifier:
    """The local extractor as an engine. It knows the types it was trained on, and reads no prompt."""

    def __init__(self) -> None:
        from memory_assets.extraction.local.engine import LocalEngine

        self._local = LocalEngine()

    @property
    def model(self) -> str:
        return self._local.model

    def serves(self, kind: MemoryType) -> bool:
        return kind.chunk_kind == "thread" and (kind.name == ENTITY or kind.name in self._local.types)

    def reads_date(self, conversation: Conversation) -> bool:
        return self._local.reads_date(conversation)

    def estimate(self, conversation: Conversation, types: Sequence[MemoryType]) -> int:
        return 0

    def propose(self, conversation: Conversation, types: Sequence[MemoryType], known: Sequence[Claim]) -> Findings:
        return Findings(claims=tuple(self._local.find(conversation)))


def open_engine(profile: Profile, frame: str) -> Engine:
    """No connection is made and no model is loaded until the first conversation."""
    if profile.provider == "local":
        return Classifier()
    from memory_assets.extraction.llm.engine import LlmEngine

    return LlmEngine(profile, frame)


def analyse(
    engine: Engine, conversation: Conversation, types: Mapping[str, MemoryType], known: Sequence[Claim] = ()
) -> Findings:
    """One call for all the types. `known` are the claims of earlier turns, which links may point to."""
    if not conversation.has_owner_prose:
        return Findings()
    findings = validate(engine.propose(conversation, list(types.values()), known), conversation, types)
    if findings.truncated and not findings.claims:
        # Nothing before the cut is no proof of nothing after it.
        error = unreadable_reply(truncated=True)
        error.usage = findings.usage
        raise error
    return findings
