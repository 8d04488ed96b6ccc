"""Markdown and wikilinks as the words that a reader sees."""

import re

_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"!\[\[[^\]]*\]\]|!\[[^\[\]]*\]\([^)\s]*\)", ""),
        (r"#?\[\[(?:[^\[\]|]*\|)?([^\[\]#]*)(?:#[^\[\]]*)?\]\]", r"\1"),
        (r"\[([^\[\]]*)\]\([^)\s]*\)", r"\1"),
        (r"(?<![\w*`/])(\*{1,3}|==)(?=\w)([^*\n]+?)(?<=\S)\1(?![\w*])", r"\2"),
        (r"(?<![\w`/])_(?=[^\W_])([^_\n]+?)_(?![\w.]\w|\w)", r"\1"),
        (r"\s\^[\w-]{4,}$", ""),
        ("’", "'"),
    )
]
_CODE = re.compile(r"(`[^`]+`)")


def render(text: str) -> str:
    """One line of plain text. Inline code is kept as it is."""
    parts = _CODE.split(text)
    for pattern, replacement in _RULES:
        parts[::2] = [pattern.sub(replacement, part) for part in parts[::2]]
    return " ".join("".join(parts).split())
