"""A profile is a named choice of model and of what to keep."""

from typing import Any, Literal

import pydantic
from pydantic import ConfigDict, Field

from memory_assets.config import ExtractionSettings, Share
from memory_assets.extraction.errors import ConfigurationError
from memory_assets.extraction.protocols import Provider, Strategy
from memory_assets.models import Frozen


class Profile(Frozen):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    provider: Literal["local", "openai", "anthropic", "claude-code"] | Provider = "local"
    strategy: Literal["prompt", "structured_output", "function_calling"] | Strategy = "structured_output"
    model: str | None = None
    base_url: str | None = None
    api_key: pydantic.SecretStr | None = None
    api_key_env: str | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    """None leaves it to the model: reasoning models refuse any other value."""
    max_tokens: int = Field(4096, gt=0)
    """The limit on one reply."""
    types: tuple[str, ...] | None = Field(None, min_length=1)
    """None means every type that reads threads."""
    min_confidence: Share = 0.5
    """The default is for an LLM. Unless it is set, the local extractor keeps all that passes its own threshold."""
    relationships: bool = True
    timeout_seconds: float = Field(120, gt=0)
    max_retries: int = Field(3, ge=0)
    backoff_seconds: float = Field(1, ge=0)
    """The wait before the first retry. It doubles each time."""
    max_backoff_seconds: float = Field(60, ge=0)

    @classmethod
    def from_settings(cls, settings: ExtractionSettings) -> "Profile":
        return cls(**settings.model_dump(include=set(cls.model_fields), exclude_none=True))

    def floor(self, *, local: bool) -> float:
        """The least confidence that is kept. The local extractor's is a measured chance, and so runs lower."""
        return 0.0 if local and "min_confidence" not in self.model_fields_set else self.min_confidence

    def changed(self, **changes: Any) -> "Profile":
        """A checked copy. A change to None is no change."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        try:
            return Profile(**given | {key: value for key, value in changes.items() if value is not None})
        except pydantic.ValidationError as error:
            faults = {str(fault["loc"][0]): fault["msg"] for fault in reversed(error.errors())}
            listed = "; ".join(f"{field}: {message}" for field, message in faults.items())
            raise ConfigurationError(f"The profile has a bad setting ({listed}).", "Correct it.") from None

    def derived(self, **changes: Any) -> "Profile":
        """Another provider inherits nothing, and another server no key."""
        if changes.get("provider") not in (None, self.provider):
            return Profile().changed(**changes)
        if changes.get("base_url") not in (None, self.base_url):
            return self.model_copy(update={"api_key": None, "api_key_env": None}).changed(**changes)
        return self.changed(**changes)


BUILT_IN_PROFILES: dict[str, dict[str, Any]] = {
    "personal_default": {},
    # What colleagues may share: nothing about a person's own life, and less guesswork.
    "team_default": {"types": ("workspace_convention", "decision", "fact", "entity"), "min_confidence": 0.6},
}
