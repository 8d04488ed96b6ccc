"""A language model as an engine: one request serves every type that is asked for."""

from collections.abc import Sequence
from functools import partial

from memory_assets.extraction.llm.client import Client, request_tokens
from memory_assets.extraction.llm.replies import read_reply, reply_schema
from memory_assets.extraction.llm.transcript import render
from memory_assets.extraction.memory_types import MemoryType
from memory_assets.extraction.models import Claim, Conversation, Findings
from memory_assets.extraction.profiles import Profile
from memory_assets.extraction.protocols import Request


class LlmEngine:
    def __init__(self, profile: Profile, frame: str) -> None:
        provider = profile.provider if isinstance(profile.provider, str) else "custom"
        self.model = f"{provider}/{profile.model or 'default'}"
        self._frame = frame
        self._client = Client(profile)

    def serves(self, kind: MemoryType) -> bool:
        return True

    def reads_date(self, conversation: Conversation) -> bool:
        return True

    def estimate(self, conversation: Conversation, types: Sequence[MemoryType]) -> int:
        return request_tokens(self._request(conversation, types, ()))

    def propose(self, conversation: Conversation, types: Sequence[MemoryType], known: Sequence[Claim]) -> Findings:
        read = partial(read_reply, conversation, types, known)
        findings, usage = self._client.send(self._request(conversation, types, known), read)
        return findings.model_copy(update={"usage": usage})

    def _request(self, conversation: Conversation, types: Sequence[MemoryType], known: Sequence[Claim]) -> Request:
        system = "\n\n".join([self._frame, *(f"## {kind.name}\n{kind.instructions}" for kind in types)])
        return self._client.request(system, render(conversation, known), reply_schema(types))
