"""Whether two wordings can be laid side by side with nothing left over.

Every word counts unless English grammar says otherwise, so an unknown word, number or symbol keeps two claims apart.
So does a change of who does what to whom.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, combinations, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from memory_assets.review.wording import Code, spelt, words

MOST_TERMS = 60

_PLACES = frozenset({"in", "on", "at"})
_LINKS = _PLACES | {"to", "for", "of", "with", "as"}
"""A sentence that is built another way may do without these: "allergic to cats", "a cat allergy"."""
_BINDING = _LINKS | {"not", "'s", "from", "into", "by", "over", "before", "after", "if", "unless", "when", "only", "me"}
"""These must govern the same word in both."""
_DETERMINERS = frozenset({"a", "all", "my", "your"})
_SUBJECTS = frozenset({"I", "we", "you"})
_WISHES = frozenset({"prefer", "like", "want", "should"})
_LIGHT_VERBS = frozenset({"be", "have", "use", "keep", "put", "add", "give", "write"})
_GRAMMAR = _LINKS | _DETERMINERS | _SUBJECTS | _WISHES | _LIGHT_VERBS
_RIVALS = [{"my", "your"}, {"my", "a"}, {"all", "a"}, {"like", "want"}, {"I", "you"}, {"we", "you"}]
_CONTRASTS = [
    {"can", "could", "may", "might", "should", "will", "would"},
    {"before", "after", "during", "while", "until", "since"},
    {"above", "under", "over", "inside", "outside"},
    {"with", "without"},
    {"to", "from"},
    {"on", "off"},
    {"up", "down"},
    {"if", "unless"},
    {"all", "most", "some", "few"},
]
"""Closed classes of English. Their members stand in the same places, so a model takes them for each other."""

_TURNS = (
    (re.compile(r"(\bprefers? (?!to\b|you\b)[^,.]{1,80}?) to ", re.IGNORECASE), r"\1 over "),
    (re.compile(r"(?:,| and| but) (?:not|never) (?=\S+(?: \S+)?$)", re.IGNORECASE), " over "),
    (re.compile(r"'s name is "), " is called "),
    (re.compile(r"^(?!my )(.{1,40}?) is (my \w+)\.?$", re.IGNORECASE), r"\2 is \1"),
    (re.compile(r"^(?:please )?stop (?=\w+ing\b)", re.IGNORECASE), "never "),
)
_SPELLINGS = re.compile(r"(?<=\w{3})(?:ou(?=r)|is(?=e|ing|ation))")
_ENDINGS = (("ies", "y"), ("es", ""), ("s", ""), ("ing", ""), ("ing", "e"), ("ied", "y"), ("ed", ""), ("ed", "e"))


class Term(NamedTuple):
    word: str
    written: str
    role: str = ""
    """The function word that it is, or nothing for a word with content."""
    form: Literal["", "past", "passive"] = ""


def align(text: str, other: str) -> bool:
    """Whether every word, number and symbol of each text, and the order of their roles, is explained by the other."""
    a, b = _joined(terms(text), terms(other)), _joined(terms(other), terms(text))
    if max(len(a), len(b)) > MOST_TERMS:
        return False
    links = _links(a, b)
    left = [i for i in range(len(a)) if i not in links], [j for j in range(len(b)) if j not in links.values()]
    if any(side[i].role not in _GRAMMAR for side, rest in zip((a, b), left, strict=True) for i in rest):
        return False
    content = [(i, j) for i, j in links.items() if not a[i].role]
    is_reordered = any(j > k for (_, j), (_, k) in pairwise(content))
    is_recast = is_reordered or any(not _share_a_stem(a[i].written, b[j].written) for i, j in content)
    is_recast |= _asks(a) and _asks(b) and _has(a, {"should"}) != _has(b, {"should"})
    return (
        bool(content)
        and all(a[i].form == b[j].form or is_reordered for i, j in links.items())
        and _roles_are_kept(a, b, links)
        and _can_be_spared(a, b, links, *left, is_recast=is_recast)
    )


def contrast(text: str, other: str) -> bool:
    """Whether each text has a word of one closed class that the other lacks, as "before" and "after"."""
    a, b = ({term.word for term in terms(each)} for each in (text, other))
    return any(kin & (a - b) and kin & (b - a) for kin in _CONTRASTS)


def includes(text: str, part: str) -> bool:
    """Whether a text has all the words of another, in its order and under the same negations, and not many more."""
    whole, wanted = _denials(text), _denials(part)
    rest = iter(whole)
    return (
        len(whole) <= 2 * len(wanted)
        and all(
            any(denials == count and is_same_word(term, other) for other, count in rest) for term, denials in wanted
        )
        and bool(wanted)
    )


@lru_cache(maxsize=20_000)
def terms(text: str) -> tuple[Term, ...]:
    """The words of a text, each in the form that stands for all that are interchangeable with it."""
    for pattern, plain in _TURNS:
        text = pattern.sub(plain, text)
    found: list[Term] = []
    for term in _read(words(text)):
        if found and found[-1].role in ("be", "should") and (term.form or term.written.endswith("ing")):
            term = _term(term.word, term.written, "passive") if term.form else term
            found = found[:-1] if found[-1].role == "be" else found
        found.append(term)
    return tuple(found)


@lru_cache(maxsize=50_000)
def stems(word: str) -> frozenset[str]:
    """The word, and each word that it could be an inflection of."""
    found = {word[: -len(ending)] + base for ending, base in _ENDINGS if word.endswith(ending)}
    found |= {stem[:-1] for stem in found if stem[-2:] == stem[-1:] * 2}
    return frozenset({word, *(stem for stem in found if len(stem) > 2 and re.search("[aeiouy]", stem))})


def is_same_word(a: Term, b: Term) -> bool:
    # Who lived in Leeds may not live there.
    if (a.form == "past") != (b.form == "past"):
        return False
    if a.role or b.role or a.word == b.word:
        return (a.word, a.role) == (b.word, b.role)
    if isinstance(a.written, Code) or isinstance(b.written, Code) or not (a.word + b.word).islower():
        return False
    # Andrea is not Andreas.
    are_names = a.written.istitle() and b.written.istitle() and "day" not in a.word
    return not are_names and _share_a_stem(a.word, b.word)


def _denials(text: str) -> list[tuple[Term, int]]:
    """The terms that cannot be spared, each with the number of negations up to it."""
    found = [term for term in terms(text) if term.role not in _GRAMMAR]
    return list(zip(found, accumulate(int(term.role in ("not", "over")) for term in found), strict=True))


def _read(written: Sequence[str]) -> Iterator[Term]:
    lexicon, at = _lexicon(), 0
    while at < len(written):
        word = written[at]
        # "Plan A" and "the US" hold no article and no pronoun.
        is_literal = isinstance(word, Code) or (at > 0 and word != "I" and word.isupper() and len(word) < 3)
        phrases = () if is_literal and word.casefold() not in ("pr", "db", "js", "ts") else _phrases(written, at)
        phrase = next((phrase for phrase in phrases if phrase in lexicon), None)
        if phrase is not None:
            form = _form(word) if phrase[0] != word.casefold() else ""
            yield from (_term(each, word, "" if number else form) for number, each in enumerate(lexicon[phrase]))
        elif is_literal:
            yield Term(spelt(word, written[at - 1]), word)
        else:
            owner = word.removesuffix("'s")
            yield _term(spelt(owner, written[at - 1] if at else ""), owner, _form(owner))
            if owner != word:
                yield Term("'s", "'s", "'s")
        at += len(phrase or (word,))


def _phrases(written: Sequence[str], at: int) -> Iterator[tuple[str, ...]]:
    """What the lexicon might list for the words from here on, longest first. One of them may be inflected."""
    for size in range(min(4, len(written) - at), 0, -1):
        phrase = tuple(word.casefold() for word in written[at : at + size])
        yield phrase
        for place, word in enumerate(phrase):
            if place == 0 or not _form(word):
                inflected = (stem for stem in sorted(stems(word)) if _lexicon().get((stem,)) != ())
                yield from ((*phrase[:place], stem, *phrase[place + 1 :]) for stem in inflected)


def _form(word: str) -> Literal["", "past"]:
    return "past" if re.fullmatch(r"\w+[^e]ed", word) else ""


def _term(word: str, written: str, form: Literal["", "past", "passive"]) -> Term:
    word = "I" if word == "i" else word
    role = next((stem for stem in stems(word) if stem in _LIGHT_VERBS | _WISHES), word)
    if role in _GRAMMAR | _BINDING and form != "past":
        return Term(role, written, role, form)
    return Term(_SPELLINGS.sub(lambda found: "o" if found[0] == "ou" else "iz", word), written, "", form)


def interchangeable() -> list[list[str]]:
    """Groups of wordings, of which the first stands for all."""
    lines = Path(__file__).with_name("interchangeable.txt").read_text("utf-8").splitlines()
    return [[each.strip() for each in re.split("[=|]", line)] for line in lines if line[0] != "#"]


@cache
def _lexicon() -> dict[tuple[str, ...], tuple[str, ...]]:
    return {
        tuple(each.split()): tuple(first.split())
        for first, *rest in interchangeable()
        for each in (first, *rest)
        if each
    }


def _share_a_stem(a: str, b: str) -> bool:
    return not stems(a.casefold()).isdisjoint(stems(b.casefold()))


def _joined(own: Sequence[Term], other: Sequence[Term]) -> list[Term]:
    """With "time zone" as one word, where the other text has "timezone"."""
    compounds = {term.word for term in other if term.word.isalpha()}
    found: list[Term] = []
    for term in own:
        if found and not found[-1].role and found[-1].word + term.word in compounds:
            first = found.pop()
            term = Term(first.word + term.word, first.written + term.written)
        found.append(term)
    return found


def _links(a: Sequence[Term], b: Sequence[Term]) -> dict[int, int]:
    """For each place in `a`, the place of its counterpart in `b`. Determiners have none."""
    links: dict[int, int] = {}
    for i, term in enumerate(a):
        free = (j for j, other in enumerate(b) if j not in links.values() and is_same_word(term, other))
        if term.role not in _DETERMINERS and (j := next(free, None)) is not None:
            links[i] = j
    return links


def _governed(side: Sequence[Term], at: int) -> int | None:
    """The place of the word that a function word speaks of."""
    places = range(at - 1, -1, -1) if side[at].role == "'s" else range(at + 1, len(side))
    return next((place for place in places if not side[place].role), None)


def _roles_are_kept(a: Sequence[Term], b: Sequence[Term], links: dict[int, int]) -> bool:
    """A phrase may move to the other end of the sentence, but no two words may trade places."""
    counterpart: dict[int | None, int | None] = {None: None, **links}  # type: ignore[dict-item]
    for i, j in links.items():
        if a[i].role in _BINDING and counterpart[_governed(a, i)] != _governed(b, j):
            return False
    if any(x > y > z for x, y, z in combinations(links.values(), 3)):
        return False
    # Milk chocolate is no chocolate milk, though to keep answers short is to give short answers.
    if _has(a, {"keep", "should"}) != _has(b, {"keep", "should"}):
        return True
    plain = {i: j for i, j in links.items() if not a[i].role and a[i].word == b[j].word}
    return not any(plain.get(i + 1) == j - 1 for i, j in plain.items())


def _can_be_spared(
    a: Sequence[Term],
    b: Sequence[Term],
    links: dict[int, int],
    left_a: list[int],
    left_b: list[int],
    *,
    is_recast: bool,
) -> bool:
    """Whether the function words without a counterpart change nothing."""
    only_a, only_b = {a[i].role for i in left_a}, {b[j].role for j in left_b}
    # What each of them governs, as a place in `b`.
    of_a = {(a[i].role, links.get(at) if (at := _governed(a, i)) is not None else None) for i in left_a}
    of_b = {(b[j].role, _governed(b, j)) for j in left_b}
    swaps = [{x, y} for x, at in of_a - of_b for y, place in of_b - of_a if at == place]
    if any(swap in _RIVALS or (swap <= _LINKS and not swap <= _PLACES) for swap in swaps):
        return False
    if not is_recast and (only_a | only_b) & _LINKS - {role for swap in swaps if swap <= _PLACES for role in swap}:
        return False
    # "I give lessons" is not "I have lessons".
    verbs = only_a & _LIGHT_VERBS, only_b & _LIGHT_VERBS
    if all(verbs) and not (is_recast and any(side <= {"be", "use"} for side in verbs)):
        return False
    return _keeps_its_stance(a, only_a, b, only_b) and _keeps_its_stance(b, only_b, a, only_a)


def _keeps_its_stance(side: Sequence[Term], only: set[str], other: Sequence[Term], only_other: set[str]) -> bool:
    """If I want something I ask for it, but do not have it. And what I do is not for anyone else to do."""
    if only & _WISHES and not (_asks(other) or ("should" not in only and _has(other, _WISHES))):
        return False
    wishes = (at for at, term in enumerate(side) if term.role in only & _WISHES - {"should"})
    if any(at and side[0].role not in ("I", "we") for at in wishes):
        return False
    # Not to run all tests is not to run none.
    if "all" in only and _has(side, {"not"}) and any(term.written in ("all", "every") for term in side):
        return False
    owns = "my" in only_other and not only.isdisjoint({"have", "use"})
    return "I" not in only or owns or "we" in only_other or _has(side, _WISHES)


def _has(side: Sequence[Term], roles: Collection[str]) -> bool:
    return any(term.role in roles for term in side)


def _asks(side: Sequence[Term]) -> bool:
    """Whether a sentence is an instruction, going by the absence of a subject."""
    subject = side[0].role in {"I", "we", "my", "a"} or _has(side[1:], {"be", "have"})
    subject |= any(term.role in _LIGHT_VERBS and term.written.endswith("s") for term in side)
    return not subject or _has(side, {"should"})
