"""What every part of the facade shares."""

from pathlib import Path

from memory_assets.config import Home, Settings
from memory_assets.store import Store


class Facade:
    def __init__(self, home: str | Path | None = None, *, publish: bool = True) -> None:
        """Open a home, making it on first use.

        With `publish=False` a decision returns as soon as it is stored, and the caller calls `publish()` when it
        suits. A withdrawal leaves the files before its call returns either way.
        """
        self._store = Store(Home.locate(home))
        self._publishes = publish

    @property
    def home(self) -> Path:
        return self._store.home.path

    @property
    def settings(self) -> Settings:
        return self._store.settings
