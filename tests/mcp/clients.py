"""A real MCP client for tests that are not async."""

import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def ask(self, tool, /, **arguments):
        """The answer's text, after `Error: ` if the call failed."""
        result = self._portal.call(self._client.call_tool, tool, arguments)
        return "Error: " * bool(result.is_error) + "\n".join(part.text for part in result.content)


@contextmanager
def agent_of(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def process(home, cwd=None, **entry):
    """A server on standard input and output, by default `memory mcp`."""
    default = {"command": sys.executable, "args": ["-m", "memory_assets", "--home", str(home.path), "mcp"]}
    return StdioServerParameters(**default | entry, env=dict(os.environ), cwd=cwd)
