"""The ways an extraction can fail. No message quotes a conversation or a model's reply."""

from memory_assets.errors import MemoryAssetsError
from memory_assets.extraction.models import Usage


class ExtractionError(MemoryAssetsError):
    """The base of the library's errors. `usage` is what the failed attempt cost all the same."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.usage = Usage()


class LLMError(ExtractionError):
    """The model could not be reached, failed or refused. Only a `transient` failure is retried."""

    def __init__(
        self, cause: str, remedy: str = "", *, transient: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(cause, remedy)
        self.transient = transient
        self.retry_after = retry_after


class UnreachableError(LLMError):
    """No connection was made, so the failure says nothing about the text."""


class RateLimitError(LLMError):
    """The provider asked for fewer requests, for `retry_after` seconds if it said how long."""

    def __init__(
        self, cause: str, remedy: str = "", *, transient: bool = True, retry_after: float | None = None
    ) -> None:
        super().__init__(cause, remedy, transient=transient, retry_after=retry_after)


class ParseError(ExtractionError):
    """The reply was not the JSON that was asked for."""


class ValidationError(ExtractionError):
    """A conversation, claim or relationship broke a rule."""


class ConfigurationError(ExtractionError):
    """A profile, type, prompt, key or model name cannot be used. Trying again will not help."""


def unreadable_reply(*, truncated: bool) -> ParseError:
    if truncated:
        return ParseError(
            "The reply was cut off at the token limit.", "Raise max_tokens: a model's thinking uses it too."
        )
    return ParseError("The reply was not the JSON that was asked for.", "Try another strategy or model.")
