"""Agents that load the memory."""

from memory_assets.api.base import Facade
from memory_assets.bridges.ledger import BridgeChange, read_log


class Connecting(Facade):
    def bridge_log(self, memory_id: str | None = None, *, limit: int | None = None) -> list[BridgeChange]:
        """What went to Mem0 and Letta, or had to wait, newest first."""
        with self._store.read() as db:
            return read_log(db, memory_id, limit)
