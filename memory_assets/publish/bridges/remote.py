"""What a bridge asks of the other side, and how that side's failures are told."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import orjson

from memory_assets.errors import MemoryAssetsError
from memory_assets.models import digest

TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Entry:
    """A memory as a bridge delivers it."""

    memory_id: str
    text: str
    provenance: dict[str, str | float]

    @property
    def digest(self) -> str:
        return digest(self.text, orjson.dumps(self.provenance).decode())


class Remote(Protocol):
    @property
    def queues(self) -> bool:
        """Whether an entry may show only some time after the call that added it."""

    def find(self, memory_id: str) -> dict[str, str]:
        """The digest of each remote entry that carries this memory's id, by its remote id."""

    def put(self, entry: Entry, replacing: Sequence[str]) -> list[str]:
        """Make this the memory's only entry. Return its remote ids, or none if it was queued."""

    def delete(self, remote_id: str) -> None:
        """Deleting what is already gone succeeds."""


def http_status(error: Exception) -> int | None:
    return getattr(error, "status_code", None) or getattr(error, "debug_info", {}).get("status_code")


def timed_out(error: BaseException | None) -> bool:
    """Whether a request went out and got no answer, so that it may yet take effect."""
    while error:
        if type(error).__name__ == "ReadTimeout":
            return True
        error = error.__cause__ or error.__context__
    return False


def explain(error: Exception) -> str:
    """Cause and remedy. A vendor's own message is left out, since it may repeat the memory's text."""
    if isinstance(error, MemoryAssetsError):
        return str(error)
    status = http_status(error)
    if status in (401, 403):
        return f"The key was refused (HTTP {status}). Check it, then run `memory sync`."
    cause = f"HTTP {status}" if status else "no answer in time" if timed_out(error) else type(error).__name__
    return f"The call failed ({cause}). Check the service and config.toml; the next sync tries again."
