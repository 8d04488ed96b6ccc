"""Values from JSON that has no stable schema: a missing or mistyped field reads as empty."""

import re
import unicodedata
from typing import Any

from memory_assets.sources.reading.text import clean

Object = dict[str, Any]

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def as_object(value: object) -> Object:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    """Prose, with composed accents and without the colour codes of a terminal."""
    if not isinstance(value, str):
        return ""
    if value.isascii() and value.isprintable():
        return value
    return unicodedata.normalize("NFC", clean(_TERMINAL_CODE.sub("", value)))


def as_keyword(value: object) -> str:
    """One of a fixed set of words, in any letter case."""
    return as_name(value).strip().lower()


def as_name(value: object) -> str:
    """An id, type or path, which another program may have written as a number."""
    if isinstance(value, str):
        return value
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else ""


def as_count(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value < 2**31 else 0


def dig(value: object, *keys: str) -> Any:
    """The value at a path of keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
