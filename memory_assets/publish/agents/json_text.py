"""Changes to a JSON document that leave every other byte of it alone.

Parsing and dumping would reformat the owner's file, and could not be reversed without keeping a copy of it, secrets
included. Each function takes valid JSON and a place in it.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:\ufeff]*")


@dataclass(frozen=True)
class Node:
    """A value and its range. In an object, `lead` is where its key starts."""

    key: str | None
    value: Any
    lead: int
    start: int
    end: int


def root(text: str) -> Node:
    """Raises `json.JSONDecodeError` unless all of the text is JSON."""
    json.loads(text.removeprefix("\ufeff"))
    return _node(text, 0, keyed=False)


def children(text: str, parent: Node) -> list[Node]:
    nodes: list[Node] = []
    position = parent.start + 1
    while _skip(text, position) < parent.end - 1:
        nodes.append(_node(text, position, keyed=isinstance(parent.value, dict)))
        position = nodes[-1].end
    return nodes


def descend(text: str, keys: Sequence[str]) -> list[Node]:
    """The root, and the node under each key in turn for as far as they exist."""
    trail = [root(text)]
    for key in keys:
        if not isinstance(trail[-1].value, dict) or key not in trail[-1].value:
            break
        trail.append([node for node in children(text, trail[-1]) if node.key == key][-1])
    return trail


def append(text: str, parent: Node, key: str | None, value: object) -> str:
    """Add a last member to an object, or with no key a last item to an array."""
    outer = _margin(text, parent.start)
    siblings = children(text, parent)
    margin = _margin(text, siblings[-1].lead) if siblings else outer and outer + _indent(text)
    member = margin + ("" if key is None else f"{json.dumps(key)}: ") + _dump(text, value, margin)
    if siblings:
        return f"{text[: siblings[-1].end]},{member}{text[siblings[-1].end :]}"
    return text[: parent.start + 1] + member + outer + text[parent.end - 1 :]


def replace(text: str, node: Node, value: object) -> str:
    return splice(text, node, _dump(text, value, _margin(text, node.lead)))


def remove(text: str, parent: Node, node: Node) -> str:
    """The reverse of `append`."""
    siblings = children(text, parent)
    index = siblings.index(node)
    if index:
        return text[: siblings[index - 1].end] + text[node.end :]
    if len(siblings) > 1:
        return text[: node.lead] + text[siblings[1].lead :]
    return text[: parent.start + 1] + text[parent.end - 1 :]


def splice(text: str, node: Node, source: str) -> str:
    return text[: node.start] + source + text[node.end :]


def _node(text: str, position: int, *, keyed: bool) -> Node:
    lead = _skip(text, position)
    key, position = _DECODER.raw_decode(text, lead) if keyed else (None, lead)
    start = _skip(text, position)
    value, end = _DECODER.raw_decode(text, start)
    return Node(key, value, lead, start, end)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _margin(text: str, position: int) -> str:
    """A line break and the indentation of the line at this position; nothing in a document of one line."""
    if "\n" not in text.strip() and text.strip() != "{}":
        return ""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip(" \t"))]


def _indent(text: str) -> str:
    first = re.search(r"\n([ \t]+)\S", text)
    return first[1] if first else "  "


def _dump(text: str, value: object, margin: str) -> str:
    return json.dumps(value, indent=_indent(text) if margin else None, ensure_ascii=False).replace("\n", margin)
