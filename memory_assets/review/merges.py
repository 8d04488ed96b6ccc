"""Groups of approved memories that one memory could stand for: conflicts, compaction and promotion."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE, digest, normalise
from memory_assets.review.conflicts import find_contradicted, held_at
from memory_assets.review.similarity import Neighbours
from memory_assets.review.single_valued import facts_in
from memory_assets.review.wording import opposes, restates, wording
from memory_assets.store import Row, Store

FEWEST_TO_COMPACT = 3
MOST_PARTS = 8
HALF_LIFE_DAYS = 30
"""In a conflict, a memory that is this much older must be twice as confident to win."""

_ALIKE = 0.7
_HERE = re.compile(r",? (?:in|for|on) this (?:repo|repository|project|codebase)\b,?", re.IGNORECASE)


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


def conflicts(store: Store, memories: Sequence[Row], near: Neighbours) -> Iterator[Merge]:
    by_id = {memory["id"]: memory for memory in memories}
    as_claims = {id_: memory | {"said_at": held_at(memory)} for id_, memory in by_id.items()}
    for newer, contradicted in find_contradicted(store, as_claims, list(memories), near).items():
        for older in contradicted:
            pair = (by_id[newer], by_id[older])
            age = (held_at(pair[0]) - held_at(pair[1])).total_seconds() / 86400
            older_wins = pair[1]["confidence"] * 0.5 ** (age / HALF_LIFE_DAYS) > pair[0]["confidence"]
            # The newer one's scope is the private one, if either is.
            yield Merge("conflict", pair[0]["scope"], pair, pair[older_wins])


def promotions(memories: Sequence[Row], near: Neighbours) -> Iterator[Merge]:
    """What two or more workspaces or agents hold, unless the user scope holds it already."""

    def is_same(a: str, b: str) -> bool:
        return normalise(_anywhere(a)) == normalise(_anywhere(b)) or restates(a, b, near[a].get(b, 0))

    for group in _groups([memory for memory in memories if memory["scope"] != PRIVATE_SCOPE], near, is_same, 2):
        scopes = {memory["scope"] for memory in group}
        if len(scopes) >= 2 and USER_SCOPE not in scopes:
            yield Merge("promotion", USER_SCOPE, group, _representative(group, near))


def compactions(memories: Sequence[Row], near: Neighbours, may_reword: Callable[[str], bool]) -> Iterator[Merge]:
    """Similar memories of one scope. Where no model will word a general statement, they must be much alike."""

    def is_related(a: str, b: str) -> bool:
        return (b in near[a] and not opposes(a, b)) or _same_words(a, b)

    by_scope = defaultdict(list)
    for memory in memories:
        by_scope[memory["scope"]].append(memory)
    for scope, members in sorted(by_scope.items()):
        test = is_related if may_reword(scope) else lambda a, b: is_alike(a, b, near)
        for group in _groups(members, near, test, FEWEST_TO_COMPACT, MOST_PARTS):
            yield Merge("compaction", scope, group, _representative(group, near))


def is_alike(a: str, b: str, near: Neighbours) -> bool:
    """Whether one wording could stand for both."""
    first, second = wording(a), wording(b)
    if first.negated != second.negated or opposes(a, b):
        return False
    if any(fact.conflicts_with(other) for fact in facts_in(a) for other in facts_in(b)):
        return False
    only_a, only_b = _meaning(a) - _meaning(b), _meaning(b) - _meaning(a)
    if not only_a or not only_b:
        return b in near[a] or _same_words(a, b)
    if _fill_one_slot(a, b) or (first.names & only_a and second.names & only_b):
        return False
    return near[a].get(b, 0) >= _ALIKE and len(_meaning(a) & _meaning(b)) >= 2


def _fill_one_slot(a: str, b: str) -> bool:
    """Whether the two are one sentence but for a stretch, which makes them items of a list: peanuts, shellfish."""
    first, second = (normalise(text).split() for text in (a, b))
    for end in (0, -1):
        while first and second and first[end] == second[end]:
            del first[end], second[end]
    stretches = _meaning(" ".join(first)), _meaning(" ".join(second))
    return stretches[0].isdisjoint(stretches[1])


def _groups(
    memories: Sequence[Row], near: Neighbours, belong: Callable[[str, str], bool], fewest: int, most: int | None = None
) -> Iterator[tuple[Row, ...]]:
    """Disjoint groups in which every two belong together, so that no chain of likenesses joins unlike things."""
    by_meaning = defaultdict(list)
    for memory in memories:
        by_meaning[_meaning(memory["text"])].append(memory)
    taken: set[str] = set()
    for seed in memories:
        if seed["id"] in taken:
            continue
        group = {seed["id"]: seed}
        for meaning in dict.fromkeys(map(_meaning, (seed["text"], *near[seed["text"]]))):
            for other in by_meaning.get(meaning, ()):
                is_free = other["id"] not in taken and other["id"] not in group and len(group) != most
                if is_free and all(belong(member["text"], other["text"]) for member in group.values()):
                    group[other["id"]] = other
        if len(group) >= fewest:
            taken.update(group)
            yield tuple(group.values())


def _representative(group: Sequence[Row], near: Neighbours) -> Row:
    """The wording that keeps most of what the others say, then the fuller one, then the nearest to them all."""

    def merit(memory: Row) -> tuple[int, int, float, str]:
        text = memory["text"]
        kept = sum(len(_meaning(text) & _meaning(other["text"])) for other in group)
        nearness = sum(near[text].get(other["text"], other["text"] == text) for other in group)
        return kept, len(_anywhere(text)), nearness, memory["id"]

    return max(group, key=merit)


def _meaning(text: str) -> frozenset[str]:
    return wording(text).chosen | wording(text).passed_over


def _same_words(a: str, b: str) -> bool:
    return len(_meaning(a)) >= 2 and _meaning(a) == _meaning(b) and not opposes(a, b)


def _anywhere(text: str) -> str:
    """Without "in this repo", which would be untrue in the user scope."""
    rest = _HERE.sub("", f" {text}").strip()
    return rest[:1].upper() + rest[1:] if text[:1].isupper() else rest
