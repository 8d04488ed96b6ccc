"""What may be sent to a model: whether it is on this machine, and how many tokens are left today."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memory_assets.config import ExtractionSettings
from memory_assets.errors import UnavailableError
from memory_assets.extraction.models import Usage
from memory_assets.network import is_loopback
from memory_assets.store.database import Store


def is_remote(settings: ExtractionSettings) -> bool:
    """Whether text would leave this machine."""
    return settings.provider != "local" and not is_loopback(settings.base_url)


class Budget:
    """The daily token cap. The count is kept apart from the runs, because failed calls are paid for too."""

    def __init__(self, store: Store, cap: int) -> None:
        self._store = store
        self._cap = cap
        self._in_flight = 0
        self._lock = threading.Lock()

    def spent(self) -> int:
        with self._store.read() as db:
            day, _, tokens = (db.get_meta("tokens_spent") or "").partition(" ")
        return int(tokens) if day == str(self._store.today()) else 0

    @contextmanager
    def reserve(self, tokens: int) -> Iterator[None]:
        """Hold room for a call, so that concurrent ones cannot pass the cap together."""
        with self._lock:
            if self.spent() + self._in_flight + tokens > self._cap:
                raise UnavailableError(
                    f"The cap of {self._cap:,} tokens a day is reached.",
                    "Sync again tomorrow, or raise extraction.daily_token_cap in config.toml.",
                )
            self._in_flight += tokens
        try:
            yield
        finally:
            with self._lock:
                self._in_flight -= tokens

    def charge(self, usage: Usage) -> None:
        """Inside a write, this joins its transaction."""
        if tokens := usage.input_tokens + usage.output_tokens:
            with self._store.write() as db:
                db.set_meta("tokens_spent", f"{self._store.today()} {self.spent() + tokens}")
