"""`Memory`, the one facade behind the CLI, the web app and the MCP server."""

from memory_assets.api.memory import Memory

__all__ = ["Memory"]
