"""The MCP server. An agent can read what the owner approved and propose more; it can never decide."""

from memory_assets.mcp.server import build_server

__all__ = ["build_server"]
