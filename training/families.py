"""Pairs of statements, drawn from the families in data/pairs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from memory_assets.review.pairs.alignment import interchangeable
from memory_assets.review.wording import keywords
from training.rows import read_rows

FOLDER = Path(__file__).parent.parent / "data" / "pairs"
SAME, REPLACES, DIFFERENT = range(3)

_SLOT = re.compile(r"<[a-z]+>|\{[a-z]+\}|\[[a-z]+\]")
_SYNONYMS = {"{often}", "{seldom}", "{like}", "{dislike}"}
"""Another word in these slots makes no other claim."""
_TOO_LOOSE = {"be", "we", "me"}
"""Interchangeable wordings that make no English when they are exchanged blindly."""
_OPENERS = (
    "Remember that ",
    "From now on, ",
    "Note: ",
    "Actually, ",
    "FYI ",
    "By the way, ",
    "Also, ",
    "In this repo, ",
)
_CLOSERS = (" now", " these days", ", by the way", " from now on", " here", ", as I said", " in this project")

Filling = dict[str, str]


class Pair(NamedTuple):
    label: int
    first: str
    second: str


class Family(NamedTuple):
    statements: list[str]
    updates: list[str]
    look_alikes: list[str]


def read_families() -> list[Family]:
    lines = (line for name in ("personal.txt", "work.txt") for line in (FOLDER / name).read_text("utf-8").splitlines())
    return [
        Family(*([each[2:] for each in f"= {line}".split(" | ") if each[0] == mark] for mark in "=>~"))
        for line in lines
    ]


def read_held_out() -> list[list[str]]:
    return [line.split("\t") for line in (FOLDER / "held-out.tsv").read_text("utf-8").splitlines()]


class Drawing:
    def __init__(self, random: Random) -> None:
        self._random = random
        lines = (line.partition(": ") for line in (FOLDER / "slots.txt").read_text("utf-8").splitlines())
        self._pools = {name: values.split(", ") for name, _, values in lines}
        self._rewordings = [(word, kin) for kin in interchangeable() if kin[0] for word in kin if len(word) > 2]
        self._held_out = {text for _, *texts in read_held_out() for text in texts}

    def pairs(self, families: list[Family], each: int) -> list[Pair]:
        """About so many for each family, in new fillings each time, and with no statement that is held out."""
        drawn = (pair for family in families for _ in range(each) for pair in self._one(family))
        return [
            Pair(label, *map(self._roughen, self._random.sample(texts, 2)))
            for label, *texts in drawn
            if texts[0] != texts[1] and self._held_out.isdisjoint(texts)
        ]

    def bystanders(self, count: int) -> list[Pair]:
        """Sentences of the extractor's training that merely share words, as most close claims of a real queue do."""
        texts = [row.text for row in read_rows() if 20 < len(row.text) < 130]
        holding = defaultdict(list)
        for text in texts:
            for word in sorted(keywords(text)):
                holding[word].append(text)
        found = []
        for text in self._random.sample(texts, count):
            own = keywords(text)
            others = [each for word in sorted(own) if len(holding[word]) < 60 for each in holding[word] if each != text]
            closest = max(others, key=others.count, default=text)
            if len(own & keywords(closest)) <= len(own) / 2:
                found.append(Pair(DIFFERENT, text, closest))
        return found

    def _one(self, family: Family) -> Iterator[Pair]:
        choose, chance = self._random.choice, self._random.random
        statement, restatement = choose(family.statements), choose(family.statements)
        if chance() < 0.5:
            restatement = statement  # The same sentence but for one word is the hardest kind.
        slots = [slot for slot in _SLOT.findall(statement) if slot not in _SYNONYMS]
        values, keys = ([slot for slot in slots if slot[0] == mark] for mark in "<{")
        filling: Filling = {}
        first = self._fill(statement, filling)
        changed = self._vary(filling, values)
        label = self._random.choices((SAME, REPLACES, DIFFERENT), (2, 4, 5))[0]
        if label == SAME and chance() < 0.3:
            yield Pair(SAME, first, self._reword(self._reword(first)))
        elif label == SAME:
            yield Pair(
                SAME,
                first,
                self._fill(choose([s for s in family.statements if s != statement] or [statement]), filling),
            )
        elif label == REPLACES and values and (not family.updates or chance() < 0.55):
            yield Pair(REPLACES, first, self._fill(restatement, changed))
        elif label == REPLACES and family.updates:
            yield Pair(REPLACES, first, self._fill(choose(family.updates), changed))
        elif keys and (not family.look_alikes or chance() < 0.45):
            other, key = choose([restatement] * 3 * max(len(family.updates), 1) + family.updates), choose(keys)
            if key in other:
                yield Pair(DIFFERENT, first, self._fill(other, self._vary(choose([filling, changed]), [key])))
        elif family.look_alikes:
            yield Pair(DIFFERENT, first, self._fill(choose(family.look_alikes), choose([filling, changed])))

    def _fill(self, frame: str, filling: Filling) -> str:
        text = _SLOT.sub(
            lambda slot: filling.setdefault(slot[0], self._random.choice(self._pools[slot[0][1:-1]])), frame
        )
        return text[0].upper() + text[1:]

    def _vary(self, filling: Filling, slots: list[str]) -> Filling:
        return filling | {
            slot: self._random.choice([value for value in self._pools[slot[1:-1]] if value != filling[slot]])
            for slot in slots
        }

    def _reword(self, text: str) -> str:
        plain = f" {text[0].lower()}{text[1:].removesuffix('.')} "
        if found := [
            (word, kin) for word, kin in self._rewordings if f" {word} " in plain and kin[0] not in _TOO_LOOSE
        ]:
            word, kin = self._random.choice(found)
            plain = plain.replace(f" {word} ", f" {self._random.choice(kin)} ", 1)
        return f"{plain[1].upper()}{plain[2:-1]}."

    def _roughen(self, text: str) -> str:
        if self._random.random() < 0.15:
            text = self._reword(text)
        if self._random.random() < 0.06:
            text = self._random.choice(_OPENERS) + text
        if self._random.random() < 0.08:
            text = text.rstrip(".") + self._random.choice(_CLOSERS)
        return text
