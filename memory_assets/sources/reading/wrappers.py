"""The tags in which tools wrap their own text inside a person's message."""

import re

_ELEMENT = re.compile(r"<([a-z][a-z0-9_-]*)(?:\s[^<>]*)?>.*</\1>", re.DOTALL)
_HTML = re.compile(
    r"a|article|body|button|code|div|footer|form|h[1-6]|head|header|html|label|li|main|nav|ol|p|pre|script"
    r"|section|select|span|style|svg|table|td|template|tr|ul"
)


def without(text: str, *tags: str) -> str:
    """The text less every closed element with one of these names."""
    for tag in tags:
        if f"</{tag}>" in text:
            *closed, rest = text.split(f"</{tag}>")
            opening = re.compile(f"<{tag}[\\s>]")
            kept = (part[: at.start()] if (at := opening.search(part)) else f"{part}</{tag}>" for part in closed)
            text = "".join(kept) + rest
    return text.strip()


def inside(text: str, tag: str) -> str:
    """What lies between the first opening of an element and its last closing."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def is_wrapped(text: str) -> bool:
    """Whether all of a text is one element, as tools write them. HTML, which people paste, is not."""
    element = _ELEMENT.fullmatch(text)
    return element is not None and not _HTML.fullmatch(element[1])
