"""Agents that load the memory, and bridges that copy it."""

from pathlib import Path

from memory_assets.api.base import Facade
from memory_assets.publish.agents import connections
from memory_assets.publish.agents.changes import FileChange
from memory_assets.publish.agents.connections import Connection
from memory_assets.publish.bridges.ledger import BridgeChange, read_log


class Connecting(Facade):
    def connect(self, agent: str, *, project: str | Path | None = None, preview: bool = False) -> list[FileChange]:
        """Give `claude-code`, `codex` or `cursor` the memory, and return what that changes.

        With a `project`, write that workspace's memory into the folder instead. With `preview`, change nothing.
        """
        return connections.connect(self._store, agent, _folder(project), preview=preview)

    def disconnect(self, agent: str, *, project: str | Path | None = None, preview: bool = False) -> list[FileChange]:
        """Reverse `connect`, keeping whatever else has changed in the agent's files."""
        return connections.disconnect(self._store, agent, _folder(project), preview=preview)

    def connections(self) -> list[Connection]:
        with self._store.read() as db:
            return connections.list_connections(db)

    def bridge_log(self, memory_id: str | None = None, *, limit: int | None = None) -> list[BridgeChange]:
        """What went to Mem0 and Letta, or had to wait, newest first."""
        with self._store.read() as db:
            return read_log(db, memory_id, limit)


def _folder(project: str | Path | None) -> Path | None:
    return None if project is None else Path(project).expanduser().resolve()
