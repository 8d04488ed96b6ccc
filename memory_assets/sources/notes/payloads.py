"""Drawings and attachments that are stored inside a note, and that no reader or model has a use for."""

import re

_DRAWING = re.compile(r"^(?:%%\n)?#{1,2} (?:Drawing|Element Links|Embedded [Ff]iles)[ \t]*$.*", re.DOTALL | re.M)
_DRAWING_BANNER = re.compile(r"^==⚠.*", re.MULTILINE)
_COMPRESSED = re.compile(r"(?<=```compressed-json\n)[^`]+")
_SCENE = re.compile(r'(?<=```json\n)\s*\{\s*"type":\s*"excalidraw".*?(?=^```|\Z)', re.DOTALL | re.MULTILINE)
_DATA_URI = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_ENCODED = re.compile(r"(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{1000,}|(?:^[A-Za-z0-9+/=]{60,}\n+){16,}", re.MULTILINE)


def without_payloads(text: str, *, is_drawing: bool = False) -> str:
    """The text without encoded data. Line breaks stay, so that what follows keeps its line numbers."""
    if is_drawing:
        text = _DRAWING_BANNER.sub("", _DRAWING.sub("", text))
    for payload in (_COMPRESSED, _SCENE, _DATA_URI, _ENCODED):
        text = payload.sub(lambda found: "\n" * found[0].count("\n"), text)
    return text
