"""Running the app on a port."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import uvicorn
from starlette.types import ASGIApp

from memory_assets.api import Memory
from memory_assets.errors import ConflictError, InvalidInputError, UnavailableError
from memory_assets.web.app import create_app
from memory_assets.web.publisher import Publisher
from memory_assets.web.token import load_token

_EVERY_ADDRESS = ("0.0.0.0", "::")
_STOP_SECONDS = 10


@contextmanager
def serving(memory: Memory, host: str, port: int, *, dagster_port: int | None = None) -> Iterator[str]:
    """Serve during a `with` block, and give the link that signs a browser in. Leaving it publishes what is owed."""
    with closing(Publisher(memory)) as publisher:
        named = [] if host in _EVERY_ADDRESS else [host]
        app = create_app(memory, on_decision=publisher.request, hosts=named, dagster_port=dagster_port)
        with listening(app, host, port) as address:
            yield f"{address}/?token={load_token(memory.home)}"


@contextmanager
def listening(app: ASGIApp, host: str, port: int) -> Iterator[str]:
    """Answer requests from a thread during a `with` block, and give the address. Port 0 picks a free one."""
    # No access log: addresses hold the token and the owner's searches.
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    server = uvicorn.Server(config)
    with _bind(host, port) as listener:
        # Its workers inherit `daemon`, and a daemon that closes a DuckDB connection during exit aborts the process.
        thread = threading.Thread(target=server.run, args=([listener],), name="server", daemon=False)
        thread.start()
        try:
            while not server.started:
                thread.join(0.01)
                if not thread.is_alive():
                    raise UnavailableError("The server did not start.", "See the message above.")
            name = "127.0.0.1" if host == "0.0.0.0" else "::1" if host == "::" else host
            yield f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def _bind(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise InvalidInputError("The host is empty.", "Leave --host out to serve this machine only.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise ConflictError(f"Port {port} is in use.", "Choose another with --port.") from None
        raise InvalidInputError(
            f"The app cannot listen on {host}:{port}: {error}.", "Check --host and --port."
        ) from None
    # Connections inherit this. Without it, a body that follows its headers waits 40 ms for their acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
