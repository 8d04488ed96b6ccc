"""Asks a model for a JSON object. This is the only layer that retries: the SDKs' own retries are off."""

import json
import random
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import pydantic_core

from memory_assets.extraction.errors import (
    ConfigurationError,
    ExtractionError,
    LLMError,
    ParseError,
    unreadable_reply,
)
from memory_assets.extraction.llm.strategies import STRATEGIES
from memory_assets.extraction.models import Usage
from memory_assets.extraction.profiles import Profile
from memory_assets.extraction.protocols import JsonSchema, Provider, Reply, Request

Answer = TypeVar("Answer")
Reader = Callable[[dict[str, Any], bool], Answer]
"""Takes the reply's object and whether it was cut off. Raises ParseError if it is of no use."""

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*["}]')


def count_tokens(text: str) -> int:
    """An estimate without a tokenizer: four bytes a token, which also allows for other scripts."""
    return -(-len(text.encode("utf-8", "replace")) // 4)


def request_tokens(request: Request) -> int:
    schema = request.output_schema or request.tool_schema
    return count_tokens(request.system + request.user + (json.dumps(schema, separators=(",", ":")) if schema else ""))


class Client:
    """Safe to share between threads. The first call opens the provider, so an estimate needs no key."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._strategy = STRATEGIES[profile.strategy] if isinstance(profile.strategy, str) else profile.strategy
        self._provider = None if isinstance(profile.provider, str) else profile.provider
        self._lock = threading.Lock()

    def request(self, system: str, user: str, schema: JsonSchema) -> Request:
        profile = self._profile
        # A lone surrogate, which JSON sources can hold, cannot be sent as UTF-8.
        user = user.encode("utf-8", "replace").decode()
        plain = Request(profile.model or "", system, user, profile.max_tokens, profile.temperature)
        return self._strategy.prepare(plain, schema)

    def send(self, request: Request, read: Reader[Answer], *, retry: bool = True) -> tuple[Answer, Usage]:
        """The answer and the cost of all attempts. An error carries that cost too."""
        usage = Usage()
        attempt = 0
        while True:
            reply = None
            try:
                reply = self._complete(request)
                usage += _usage(request, reply)
                return read(self._decode(reply), reply.stop == "truncated"), usage
            except ExtractionError as error:
                error.usage = usage
                # Answers are paid for, so a bad one gets one more chance, and one that hit the limit none.
                unreadable = isinstance(error, ParseError) and reply and reply.stop != "truncated"
                wait = 0 if unreadable and usage.calls == 1 else self._wait(error, attempt)
                if wait is None or not retry or attempt == self._profile.max_retries:
                    raise
            time.sleep(wait)
            attempt += 1

    def _wait(self, error: ExtractionError, attempt: int) -> float | None:
        """Seconds until the next attempt. None if it is pointless, or the server wants more than the cap."""
        if not (isinstance(error, LLMError) and error.transient):
            return None
        cap = self._profile.max_backoff_seconds
        if error.retry_after is not None:
            return error.retry_after if error.retry_after <= cap else None
        return min(self._profile.backoff_seconds * 2.0 ** min(attempt, 32), cap) * random.uniform(0.75, 1)

    def _complete(self, request: Request) -> Reply:
        with self._lock:
            provider = self._provider = self._provider or _open(self._profile)
        try:
            return provider.complete(request)
        except ExtractionError:
            raise
        except Exception as error:
            # A provider of someone's own may raise anything, and that must not sink a batch.
            raise LLMError(f"The provider raised {type(error).__name__}.", "See this error's cause.") from error

    def _decode(self, reply: Reply) -> dict[str, Any]:
        """The first JSON object in the reply, whatever fence or chatter surrounds it."""
        if reply.stop == "refused":
            raise LLMError("The model refused to read this text.", "Try another model.")
        text = "" if reply.stop == "malformed" else _THINKING.sub("", self._strategy.read(reply))
        if start := _OBJECT_START.search(text):
            with suppress(ValueError, RecursionError):
                found: dict[str, Any] = (
                    pydantic_core.from_json(text[start.start() :], allow_partial=True)
                    if reply.stop == "truncated"
                    else json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
                )
                # This also refuses lone surrogates, which could not be stored.
                pydantic_core.to_json(found)
                return found
        raise unreadable_reply(truncated=reply.stop == "truncated")


def _usage(request: Request, reply: Reply) -> Usage:
    """Not every compatible server counts tokens, and the cap must hold without."""
    return Usage(
        calls=1,
        input_tokens=reply.usage.input_tokens or request_tokens(request),
        output_tokens=reply.usage.output_tokens or count_tokens(reply.tool_arguments or reply.text),
    )


def _open(profile: Profile) -> Provider:
    if profile.provider == "claude-code":
        from memory_assets.extraction.llm.claude_code_provider import ClaudeCodeProvider

        return ClaudeCodeProvider(profile)
    if not profile.model:
        raise ConfigurationError(f"The provider {profile.provider} needs a model.", "Set `model` to its name.")
    try:
        if profile.provider == "openai":
            from memory_assets.extraction.llm.openai_provider import OpenAIProvider

            return OpenAIProvider(profile)
        from memory_assets.extraction.llm.anthropic_provider import AnthropicProvider

        return AnthropicProvider(profile)
    except ImportError as error:
        extra = "[anthropic]" if profile.provider == "anthropic" else ""
        raise ConfigurationError(
            f"The package {error.name} is not installed.", f"Install memory-assets{extra}."
        ) from error
