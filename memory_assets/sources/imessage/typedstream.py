"""The text inside `attributedBody`, an NSAttributedString in Apple's typedstream format."""

import re

_STRING = re.compile(rb"NS(?:Mutable)?String.*?\x01\+(?:\x81(..)|\x82(....)|(.))", re.DOTALL)


def attributed_text(blob: object) -> str | None:
    """The first string, which is prefixed with its length in bytes. None if the blob is damaged."""
    if not isinstance(blob, bytes) or b"streamtyped" not in blob[:16]:
        return None
    found = _STRING.search(blob, 0, 1024)
    if not found:
        return None
    length = int.from_bytes(found[1] or found[2] or found[3], "little")
    data = blob[found.end() : found.end() + length]
    try:
        return data.decode() if len(data) == length else None
    except UnicodeDecodeError:
        return None
