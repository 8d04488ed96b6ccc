"""The YAML block that may open a note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import yaml

from memory_assets.models import Problem
from memory_assets.sources.reading.text import clean

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"([\w-][\w -]{0,60}):(?:\s+(.*))?$")
_MAX_VALUES = 200


@dataclass(frozen=True)
class FrontMatter:
    """Lower-case keys, each with its values as plain strings, whether YAML had one, a list or a wikilink."""

    fields: dict[str, list[str]] = field(default_factory=dict)
    end: int = 0
    """Where the body starts."""
    problem: Problem | None = None

    def values(self, *keys: str) -> list[str]:
        return [value for key in keys for value in self.fields.get(key, ())]

    def first(self, *keys: str) -> str | None:
        return next(iter(self.values(*keys)), None)


def front_matter(text: str) -> FrontMatter:
    block = _BLOCK.match(text)
    if not block:
        return FrontMatter()
    salvaged = _line_by_line(block[1])
    try:
        # The base loader keeps every scalar a string: `title: 2024-01-01` is no date, and `no` is not False.
        parsed = yaml.load(block[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        if not salvaged:
            return FrontMatter()
        mark = getattr(error, "problem_mark", None)
        problem = Problem(
            cause="The front matter is not valid YAML; the note was read all the same.",
            remedy="Put quotes around values that hold a colon, braces or a leading symbol.",
            line=text.count("\n", 0, block.start(1)) + 1 + (mark.line if mark else 0),
        )
        return FrontMatter(salvaged, block.end(), problem)
    if parsed and not isinstance(parsed, dict):
        return FrontMatter()  # Prose between two horizontal rules.
    fields = {key.lower(): list(islice(_strings(value), _MAX_VALUES)) for key, value in (parsed or {}).items()}
    return FrontMatter(fields, block.end())


def _strings(value: object, depth: int = 0) -> Iterator[str]:
    """An unquoted `[[Link]]` in a list is three lists deep. The bounds defuse YAML aliases that multiply."""
    if isinstance(value, str) and (plain := _unlinked(value)):
        yield plain
    elif isinstance(value, list) and depth < 3:
        for item in value[: _MAX_VALUES if depth == 0 else 10]:
            yield from _strings(item, depth + 1)


def _unlinked(value: str) -> str:
    value = clean(value).strip()
    link = re.fullmatch(r"\[\[([^\]]*)\]\]", value)
    return re.split(r"[|/]", link[1])[-1].strip() if link else value


def _line_by_line(block: str) -> dict[str, list[str]]:
    """What can be saved from invalid YAML, so that a clipping with a stray colon is still a clipping."""
    fields: dict[str, list[str]] = {}
    values: list[str] = []
    for line in block.split("\n"):
        if entry := _KEY.match(line):
            values = fields.setdefault(entry[1].lower(), [])
        value = (entry[2] or "") if entry else line.lstrip(" \t-")
        values.extend(_strings(value.strip("\"' ")))
    return fields
