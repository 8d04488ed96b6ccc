"""Pairs of statements, drawn from the families in data/pairs."""

import re
from collections import Counter, defaultdict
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
_REASONS = (
    ", so keep that in mind.",
    ", which matters for the rest of this work.",
    " and that is unlikely to change soon.",
    ", in case it ever comes up in a later conversation.",
    ", as we agreed on the call with the rest of the team.",
)
"""What both statements may end in, so that the model also sees long ones."""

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
    names = ("personal.txt", "work.txt", "attributes.txt")
    return [family for name in names for family in _families((FOLDER / name).read_text("utf-8"))]


def read_subjects() -> list[list[Family]]:
    """For each person or project: a family for each of its attributes."""
    return [_families(block) for block in (FOLDER / "attributes.txt").read_text("utf-8").split("\n\n")]


def _families(text: str) -> list[Family]:
    return [
        Family(*([each[2:] for each in f"= {line}".split(" | ") if each[0] == mark] for mark in "=>~"))
        for line in text.splitlines()
        if line
    ]


def read_held_out() -> list[list[str]]:
    files = (FOLDER / "tuning.tsv", FOLDER / "held-out.tsv")
    return [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]


class Drawing:
    def __init__(self, random: Random) -> None:
        self._random = random
        lines = (line.partition(": ") for line in (FOLDER / "slots.txt").read_text("utf-8").splitlines())
        self._pools = {name: values.split(", ") for name, _, values in lines}
        self._rewordings = [(word, kin) for kin in interchangeable() if kin[0] for word in kin if len(word) > 2]
        self._held_out = {text for _, *texts in read_held_out() for text in texts}

    def pairs(self, families: list[Family], each: int) -> list[Pair]:
        """About so many for each family, in new fillings each time, and with no statement that is held out."""
        pairs = []
        for family in families:
            for label in self._random.choices((SAME, REPLACES, DIFFERENT), (2, 4, 5), k=each):
                texts = self._draw(family, label)
                if texts and texts[0] != texts[1] and self._held_out.isdisjoint(texts):
                    reason = self._random.choice(_REASONS) if self._random.random() < 0.1 else "."
                    shuffled = (text.removesuffix(".") + reason for text in self._random.sample(texts, 2))
                    pairs.append(Pair(label, *map(self._roughen, shuffled)))
        return pairs

    def crossings(self, subjects: list[list[Family]], count: int) -> list[Pair]:
        """Two attributes of one subject: news of a move says nothing about the job."""
        pairs = []
        for subject in self._random.choices(subjects, [len(subject) for subject in subjects], k=count):
            # Home and job come first, and are the most alike.
            families, filling = (
                self._random.sample(subject[:2] if self._random.random() < 0.2 else subject, 2),
                Filling(),
            )
            texts = [self._fill(self._random.choice(each.statements + each.updates), filling) for each in families]
            if self._held_out.isdisjoint(texts):
                pairs.append(Pair(DIFFERENT, *map(self._roughen, texts)))
        return pairs

    def bystanders(self, count: int) -> list[Pair]:
        """Memories of the extractor's training that merely share words, as most close claims of a real queue do."""
        texts = [row.text for row in read_rows() if row.label and 15 < len(row.text) < 110]
        holding = defaultdict(list)
        for text in texts:
            for word in sorted(keywords(text)):
                holding[word].append(text)
        found = []
        for text in self._random.choices(texts, k=count):
            own = keywords(text)
            shared = Counter(each for word in sorted(own) for each in holding[word] if len(holding[word]) < 150)
            # With half of the words in common, the two may well be one claim, or opposite ones.
            if others := [each for each, words in shared.most_common(8) if words < len(own) / 2][:3]:
                found.append(Pair(DIFFERENT, text, self._random.choice(others)))
        return found

    def _draw(self, family: Family, label: int) -> tuple[str, str] | None:
        choose, chance = self._random.choice, self._random.random
        statement, filling = choose(family.statements), Filling()
        first = self._fill(statement, filling)
        if label == SAME:
            others = [other for other in family.statements if other != statement]
            is_written = others and chance() < 0.7
            return first, self._fill(choose(others), filling) if is_written else self._reword(self._reword(first))
        # The same sentence but for one word is the hardest kind.
        frame = statement if chance() < 0.5 else choose(family.statements)
        slots = [slot for slot in _SLOT.findall(statement) if slot not in _SYNONYMS]
        values, keys = ([slot for slot in slots if slot[0] == mark] for mark in "<{")
        changed = self._vary(filling, values)
        if label == REPLACES:
            if values and (not family.updates or chance() < 0.55):
                return first, self._fill(frame, changed)
            return (first, self._fill(choose(family.updates), changed)) if family.updates else None
        either = choose([filling, changed])
        if keys and (not family.look_alikes or chance() < 0.45):
            frame, key = choose(family.updates) if family.updates and chance() < 0.25 else frame, choose(keys)
            return (first, self._fill(frame, self._vary(either, [key]))) if key in frame else None
        return (first, self._fill(choose(family.look_alikes), either)) if family.look_alikes else None

    def _fill(self, frame: str, filling: Filling) -> str:
        for slot in _SLOT.findall(frame):
            filling.setdefault(slot, self._random.choice(self._pools[slot[1:-1]]))
        text = _SLOT.sub(lambda slot: filling[slot[0]], frame)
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
