"""The thread of a reply that names only its parent, which may be anywhere in the export."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from email.parser import BytesHeaderParser
from functools import cached_property
from typing import NamedTuple

from memory_assets.sources.mail.headers import Headers

_HEADER_BYTES = 64 * 1024


class _Link(NamedTuple):
    target: str
    is_thread: bool
    """Otherwise the target is only the parent."""


class Threads:
    """Most replies name their thread, so the export's headers are read only once one does not."""

    def __init__(self, messages: Callable[[], Iterable[bytes]]) -> None:
        self._messages = messages

    def of(self, headers: Headers) -> str:
        """Empty for a message that starts a thread without naming it."""
        link, seen = _link(headers), set()
        while link.target and not link.is_thread and link.target not in seen:
            seen.add(link.target)
            link = self._links.get(link.target, _Link(link.target, is_thread=True))
        return link.target

    @cached_property
    def _links(self) -> dict[str, _Link]:
        links: dict[str, _Link] = {}
        for data in self._messages():
            head = re.split(rb"\n\r?\n", data[:_HEADER_BYTES], maxsplit=1)[0]
            with suppress(ValueError, LookupError, TypeError):
                headers = Headers(BytesHeaderParser().parsebytes(head))
                if (link := _link(headers)).target:
                    links |= dict.fromkeys(headers.ids("message-id")[:1], link)
        return links


def _link(headers: Headers) -> _Link:
    if thread := headers.text("x-gm-thrid") or next(iter(headers.ids("references")), ""):
        return _Link(thread, is_thread=True)
    return _Link(next(iter(headers.ids("in-reply-to")), ""), is_thread=False)
