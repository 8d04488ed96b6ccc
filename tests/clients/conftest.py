"""Tests against the real agents. `make test-clients` installs fresh copies and takes the network away first."""

import os
import socket
from pathlib import Path

import pytest

from tests.clients.model_server import ModelServer

collect_ignore_glob = [] if os.environ.get("MEMORY_TEST_CLIENTS") else ["test_*.py"]

_MACHINE_WIDE = [Path("/etc", name) for name in ("claude-code", "codex", "gemini-cli", "opencode")]


@pytest.fixture(scope="session")
def server():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("the agents run only in a network namespace that has nothing but loopback")
    if settings := [str(folder) for folder in _MACHINE_WIDE if folder.exists()]:
        pytest.skip(f"the agents would load this machine's settings in {', '.join(settings)}")
    with ModelServer() as running:
        yield running
