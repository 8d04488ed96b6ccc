"""Whether two wordings say the same thing.

Embeddings put "tabs over spaces" beside "spaces over tabs", and "npm" beside "pnpm". So closeness only nominates a
pair, and the words decide. When in doubt they differ: a second card costs a keystroke, a swallowed claim is lost.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from memory_assets.models import normalise
from memory_assets.stemming import english_stem

NEAR = 0.6
"""Below this cosine two claims are about different things."""
PARAPHRASE = 0.8
"""From this cosine on, claims with different words can still be one."""
ELABORATION = 0.72
"""The same, where they differ in at most one word in four."""

_NEGATION = re.compile(r"\b(?:no|not|never|none|nor|cannot|dont|stop(?:ped)?|quit|avoid|hate|dislike|without)\b|n't\b")
_COMPARISON = re.compile(r"\b(?:over|instead of|rather than|(?:better |more )?than|(?<=\w )not|never)\b")
_FILLER = frozenset(
    """a about actually again all also always am an and any anymore are as at be because been better btw but by can
    can't cannot currently days definitely do does doesn't don't dont ever every for from generally going had has have
    here i i'd i'll i'm i've in instead is isn't it it's its just keep longer make me more much must my need never no
    not now of on only or our over please pls rather really remember should so still strongly sure than that the
    these this those to totally truly us usually very was we we're we've were when which who will with would you
    your""".split()  # noqa: SIM905 - a word list reads better as text
)
_SYNONYMS = {
    word: group[0]
    for group in (
        (
            "prefer",
            "preference",
            "like",
            "love",
            "favour",
            "favor",
            "want",
            "enjoy",
            "fan",
            "hate",
            "dislike",
        ),
        ("live", "living", "based", "reside", "home"),
        ("repo", "repository", "project", "codebase"),
        ("work", "works", "working", "job", "employed"),
        ("allergic", "allergy"),
        ("short", "brief", "concise", "terse"),
        ("answer", "answers", "reply", "replies", "response", "responses"),
        ("add", "adding", "put", "putting", "include", "including"),
        ("use", "using", "stop", "avoid"),
        ("mother", "mum", "mom"),
        ("father", "dad"),
    )
    for word in group
}
_LINKS = frozenset({"from", "to", "in", "for", "on", "at", "with", "by"})
_VERBS = frozenset({"prefer", "use", "work", "live"})
_FRAME = re.compile(
    r"\b(?:brother|sister|son|daughter|mother|mum|mom|father|dad|wife|husband|partner|(?:girl|boy)?friend|boss|manager"
    r"|colleague|parents|kids?|uncle|aunt|cousin|used(?= to)|was|were|formerly|previously|before|after)\b"
)
_LIGHT = frozenset({"prefer", "use", "work", "repo", "add"})


@dataclass(frozen=True)
class Wording:
    words: frozenset[str]
    """Stems of the words that carry meaning."""
    names: frozenset[str]
    """Those of them that are numbers, or capitalised inside the sentence."""
    negated: bool
    frame: frozenset[str]
    """Whom it is about, if not the owner, and when it holds."""
    order: tuple[str, ...]
    """The words in order, with the prepositions between them."""
    items: int
    """How many things it joins with "and" or "or"."""
    chosen: frozenset[str]
    passed_over: frozenset[str]
    """In "X over Y" and "X, not Y": the words before and after."""

    @property
    def verbs(self) -> frozenset[str]:
        return self.words & _VERBS


@lru_cache(maxsize=50_000)
def wording(text: str) -> Wording:
    plain = normalise(text)
    if re.search(r"\bprefer\b", plain) and not _COMPARISON.search(plain):
        plain = re.sub(r"(?<!prefer) to ", " over ", plain, count=1)
    before, after = plain, ""
    for comparison in _COMPARISON.finditer(plain):
        # "I do not eat meat" is a negation; "use tabs, not spaces" is a choice.
        if comparison[0] not in ("not", "never") or re.search(rf"(?:,|and|but) {comparison[0]}\b", text.lower()):
            before, after = plain[: comparison.start()], plain[comparison.end() :]
            break
    names = re.findall(r"(?<=\S )[A-Z][\w+#]+|\b\d[\w.]*", text)
    return Wording(
        words=_stems(plain),
        names=_stems(normalise(" ".join(names))),
        negated=bool(_NEGATION.search(before)),
        frame=frozenset(map(_stem, _FRAME.findall(plain))),
        order=tuple(_stem(word) for word in plain.split() if word in _LINKS or word not in _FILLER),
        items=len(re.findall(r"\b(?:and|or|but)\b", before)),
        chosen=_stems(before) - _LIGHT,
        passed_over=_stems(after) - _LIGHT,
    )


def restates(text: str, other: str, similarity: float) -> bool:
    """Whether two claims with this cosine between them are one claim."""
    a, b = wording(text), wording(other)
    if similarity < NEAR or opposes(text, other) or (a.negated, a.frame) != (b.negated, b.frame):
        return False
    if (a.verbs and b.verbs and a.verbs.isdisjoint(b.verbs)) or _is_transposed(a.order, b.order):
        return False
    # "Use pnpm" and "use pnpm, not npm" ask for the same.
    only_a, only_b = (
        x.words - y.words - _LIGHT - (frozenset() if y.passed_over else x.passed_over) for x, y in ((a, b), (b, a))
    )
    if a.names & only_a or b.names & only_b:
        return False
    if not only_a and not only_b:
        return bool(a.words & b.words)
    # One word swapped for another, or one more item in a list, is news, however close the vectors.
    swapped = len(only_a) == len(only_b) == 1
    extended = (only_a and a.items > b.items) or (only_b and b.items > a.items)
    if swapped or extended:
        return False
    shared, differing = len(a.words & b.words), len(only_a | only_b)
    return (similarity >= PARAPHRASE and differing <= shared) or (similarity >= ELABORATION and 3 * differing <= shared)


def opposes(text: str, other: str) -> bool:
    """Whether one claim denies the other or reverses its choice."""
    a, b = wording(text), wording(other)
    if (a.chosen - b.chosen) & b.passed_over or (b.chosen - a.chosen) & a.passed_over:
        return a.negated == b.negated
    return a.negated != b.negated and bool(a.chosen) and a.chosen == b.chosen


def _is_transposed(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether words trade places across prepositions that stay put, as in "from Leeds to York" and back."""
    if a == b or sorted(a) != sorted(b):
        return False
    moved = [position for position, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    return _LINKS.isdisjoint(a[position] for position in moved) and not _LINKS.isdisjoint(a[moved[0] : moved[-1]])


def _stems(plain: str) -> frozenset[str]:
    return frozenset(_stem(word) for word in plain.split() if word not in _FILLER)


def _stem(word: str) -> str:
    return english_stem(_SYNONYMS.get(word, word))
