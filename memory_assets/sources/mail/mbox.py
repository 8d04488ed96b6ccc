"""The messages of an mbox, or the one message of any other mail file, one at a time."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO, NamedTuple

from memory_assets.sources.reading import limits

_HEADER = re.compile(rb"[A-Za-z][!-9;-~]*[ \t]*:")
_SEPARATOR = re.compile(rb"From (?:-\s*$|\S.{0,200}?\s\d?\d:\d\d\b.{0,30}\d{4}|\S+\s*$)")
_ESCAPED = re.compile(rb">+From ")
_KNOWN_HEADERS = re.compile(
    rb"^(from|to|date|subject|message-id|received|return-path|delivered-to|mime-version|x-gm-thrid):",
    re.IGNORECASE | re.MULTILINE,
)


class RawMessage(NamedTuple):
    data: bytes
    line: int
    separator: bytes
    is_cut: bool
    """It was over the size limit. Its text comes before its attachments, so the start is still of use."""


def looks_like_mail(head: bytes) -> bool:
    head = head.lstrip().replace(b"\r", b"")
    names = {name.lower() for name in _KNOWN_HEADERS.findall(head.partition(b"\n\n")[0])}
    return bool(_SEPARATOR.match(head.partition(b"\n")[0]) or _HEADER.match(head)) and len(names) >= 2


def raw_messages(stream: IO[bytes], *, single: bool = False) -> Iterator[RawMessage]:
    """A line that starts with "From " may be prose. A separator has its shape, and a header after it."""
    data = bytearray()
    start, separator = 1, b""
    held = b""
    number = 1
    for line in iter(partial(stream.readline, limits.MIB), b""):
        if held and _HEADER.match(line):
            if data:
                yield _message(data, start, separator)
            data, start, separator = bytearray(), number - 1, held
        elif held and len(data) <= limits.MAX_RECORD_BYTES:
            data += held
        held = b""
        number += line.endswith(b"\n")
        if not data:
            line = line.removeprefix(b"\xef\xbb\xbf").lstrip()
        if line.startswith(b"From ") and not (single and data) and _SEPARATOR.match(line):
            held = line
        elif len(data) <= limits.MAX_RECORD_BYTES:
            data += line[1:] if separator and line.startswith(b">") and _ESCAPED.match(line) else line
    if data := data + held:
        yield _message(data, start, separator)


def _message(data: bytearray, line: int, separator: bytes) -> RawMessage:
    return RawMessage(bytes(data), line, separator, len(data) > limits.MAX_RECORD_BYTES)
