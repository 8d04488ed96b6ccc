"""Bytes to text, however they were saved: UTF-8, -16 or -32, with or without a BOM, or Windows-1252."""

import codecs
import io
import re
from typing import IO

_FALLBACK = "memory_assets.windows-1252"
_SURROGATE = re.compile("[\ud800-\udfff]")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFF_BYTES = 4096


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Falling back byte by byte works on a stream, and keeps the rest of a UTF-8 file that has one stray byte.
codecs.register_error(_FALLBACK, _as_windows_1252)


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 codec of a file that starts with these bytes, if it needs one."""
    for bom, name in _BOMS:
        if head.startswith(bom):
            return name
    head = head[:_SNIFF_BYTES]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 16 > len(head) and max(even, odd) > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _codec(head: bytes) -> tuple[str, str]:
    wide = wide_encoding(head)
    return (wide, "replace") if wide else ("utf-8-sig", _FALLBACK)


def decode(data: bytes) -> str:
    """The text of a whole file or record, with `\\n` for every line ending."""
    return clean(data.decode(*_codec(data)))


def clean(text: str) -> str:
    """Text that can be stored: `\\n` line endings, no NUL, no lone surrogate."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "")
    if not text.isascii() and _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def peek(stream: IO[bytes], size: int = _SNIFF_BYTES) -> bytes:
    """The first bytes of a stream, which is left at its start."""
    if isinstance(stream, io.BufferedReader):
        return stream.peek(size)[:size]
    head = stream.read(size)
    stream.seek(0)
    return head


def text_stream(stream: IO[bytes]) -> IO[str]:
    """`decode` for a file too large to hold. Lines end at `\\n` only, never at U+2028."""
    encoding, errors = _codec(peek(stream))
    return io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline=None)
