"""`Memory`, the one facade behind the CLI, the web app and the MCP server."""

from memory_assets.api.auditing import Auditing
from memory_assets.api.connecting import Connecting
from memory_assets.api.inspecting import Inspecting
from memory_assets.api.keeping import Keeping
from memory_assets.api.recalling import Recalling
from memory_assets.api.searching import Searching
from memory_assets.api.sources import Sources

__all__ = ["Memory"]


class Memory(Sources, Auditing, Keeping, Inspecting, Searching, Recalling, Connecting):
    """One home. Safe to share between threads, and to use while other processes do."""
