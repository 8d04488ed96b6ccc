"""Groups of approved memories that one memory could stand for: conflicts, compaction and promotion."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE, digest
from memory_assets.review.conflicts import is_news
from memory_assets.review.pairs.alignment import contrast
from memory_assets.review.wording import keywords, spelling
from memory_assets.store import Row

FEWEST_TO_COMPACT = 3
MOST_PARTS = 8

_RELATED = 0.6
_ELABORATION = 0.7
_HERE = re.compile(r",? (?:in|for|on) this (?:repo|repository|project|codebase)\b,?", re.IGNORECASE)

Pairs = dict[str, dict[str, Row]]
"""For the text of each memory, its rows of `pairs` by the other memory's text, nearest first."""


class Merge(NamedTuple):
    kind: Literal["conflict", "promotion", "compaction"]
    scope: str
    parts: tuple[Row, ...]
    leader: Row
    """The part whose wording and evidence the proposal takes."""

    @property
    def part_ids(self) -> list[str]:
        return sorted(part["id"] for part in self.parts)

    @property
    def id(self) -> str:
        return digest(self.kind, self.scope, *sorted(part["id"] + part["text"] for part in self.parts))

    @property
    def text(self) -> str:
        return _anywhere(self.leader["text"]) if self.kind == "promotion" else str(self.leader["text"])


def conflicts(memories: Sequence[Row], pairs: Pairs) -> Iterator[Merge]:
    """Oldest first, each led by the newer of its two. If either is private, so is the card, which shows both."""
    stated = [m for m in memories if m["origin"] not in ("repeated", "observed") and is_news(m["text"], m["held_at"])]
    stated.sort(key=lambda memory: (memory["held_at"], memory["approved_at"], memory["id"]))
    by_text: dict[str, list[Row]] = defaultdict(list)
    for newer in stated:
        for text, pair in pairs[newer["text"]].items():
            for older in by_text[text] if pair["verdict"] == "replaces" else ():
                scopes = {newer["scope"], older["scope"]}
                if len(scopes) == 1 or scopes == {PRIVATE_SCOPE, USER_SCOPE}:
                    yield Merge("conflict", min(scopes), (newer, older), newer)
        by_text[newer["text"]].append(newer)


def promotions(memories: Sequence[Row], pairs: Pairs) -> Iterator[Merge]:
    """What two or more workspaces or agents hold, unless the user scope holds it already."""

    def is_same(a: str, b: str) -> bool:
        return spelling(_anywhere(a)) == spelling(_anywhere(b)) or _verdict(a, b, pairs) == "same"

    # That two projects are tested by the same command says nothing of a third.
    general = [memory for memory in memories if memory["scope"] != PRIVATE_SCOPE and memory["type"] != "command"]
    for group in _groups(general, pairs, is_same, 2):
        scopes = {memory["scope"] for memory in group}
        if len(scopes) >= 2 and USER_SCOPE not in scopes:
            yield Merge("promotion", USER_SCOPE, group, _representative(group))


def compactions(memories: Sequence[Row], pairs: Pairs, may_reword: Callable[[str], bool]) -> Iterator[Merge]:
    """Similar memories of one scope. Where no model will word a general statement, they must be much alike."""

    def is_related(a: str, b: str) -> bool:
        return b in pairs[a] and pairs[a][b]["similarity"] >= _RELATED and pairs[a][b]["verdict"] != "replaces"

    by_scope = defaultdict(list)
    for memory in memories:
        if memory["origin"] not in ("repeated", "observed"):  # Lessons are alike by their frame alone.
            by_scope[memory["scope"]].append(memory)
    for scope, members in sorted(by_scope.items()):
        test = is_related if may_reword(scope) else lambda a, b: is_alike(a, b, pairs)
        for group in _groups(members, pairs, test, FEWEST_TO_COMPACT, MOST_PARTS):
            yield Merge("compaction", scope, group, _representative(group))


def is_alike(a: str, b: str, pairs: Pairs) -> bool:
    """Whether one wording could stand for both: they say the same, or one says little that the other does not."""
    if (verdict := _verdict(a, b, pairs)) != "different":
        return verdict in ("same", "alike")
    if contrast(a, b):
        return False
    fewer, more = sorted((keywords(a), keywords(b)), key=len)
    return pairs[a][b]["similarity"] >= _ELABORATION and len(fewer & more) >= max(3, len(fewer) - 1)


def _verdict(a: str, b: str, pairs: Pairs) -> str | None:
    return pairs[a][b]["verdict"] if b in pairs[a] else None


def _groups(
    memories: Sequence[Row], pairs: Pairs, belong: Callable[[str, str], bool], fewest: int, most: int | None = None
) -> Iterator[tuple[Row, ...]]:
    """Disjoint groups in which every two belong together, so that no chain of likenesses joins unlike things."""
    by_text = defaultdict(list)
    for memory in memories:
        by_text[memory["text"]].append(memory)
    taken: set[str] = set()
    for seed in memories:
        if seed["id"] in taken:
            continue
        group = {seed["id"]: seed}
        for text in dict.fromkeys((seed["text"], *pairs[seed["text"]])):
            for other in by_text.get(text, ()):
                is_free = other["id"] not in taken and other["id"] not in group and len(group) != most
                if is_free and all(belong(member["text"], other["text"]) for member in group.values()):
                    group[other["id"]] = other
        if len(group) >= fewest:
            taken.update(group)
            yield tuple(group.values())


def _representative(group: Sequence[Row]) -> Row:
    """The wording that keeps most of what the others say, then the fuller one."""

    def merit(memory: Row) -> tuple[int, int, str]:
        kept = sum(len(keywords(memory["text"]) & keywords(other["text"])) for other in group)
        return kept, len(_anywhere(memory["text"])), memory["id"]

    return max(group, key=merit)


def _anywhere(text: str) -> str:
    """Without "in this repo", which would be untrue in the user scope."""
    rest = _HERE.sub("", f" {text}").strip()
    return rest[:1].upper() + rest[1:] if text[:1].isupper() else rest
