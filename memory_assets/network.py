"""What every client of a model checks before it sends text."""

import ipaddress
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

_PROTOCOL_HEADERS = ("host", "accept", "content-", "connection", "user-agent", "anthropic-version")


def is_loopback(url: str | None) -> bool:
    """No name is resolved: only `localhost` and loopback addresses count as this machine."""
    try:
        host = urlsplit(url or "").hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def only_headers(credentials: Mapping[str, str]) -> Callable[[Any], None]:
    """A request hook. The SDKs add headers from the environment, which are meant for the vendor and may hold keys."""

    def drop_the_rest(request: Any) -> None:
        for name in [name for name in request.headers if not name.startswith(_PROTOCOL_HEADERS)]:
            del request.headers[name]
        request.headers.update(credentials)

    return drop_the_rest
