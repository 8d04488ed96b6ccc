"""How matches become a ranking. Every signal is a share of a perfect match, and the shares add up."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memory_assets.search.index.keys import position_of, thread_of
from memory_assets.search.index.reader import Match
from memory_assets.search.query import Query
from memory_assets.search.turns import Turn
from memory_assets.search.words import UNSPACED, WORD, fold, stem
from memory_assets.store.session import Row

UNRELATED = 0.1
"""The cosine similarity below which a vector is no match at all."""
_SHORT, _LONG = 20, 400
_PASSAGES_PER_ID = 3
_FITTING, _WORDS_WORTH = 0.42, 0.3
"""The similarity from which a hit fits, and how much of it all of the query's words would stand in for."""
_MOST_WORDS = 0.6
"""A hit with more than this share of the query's words fits, with or without a vector."""
_CARRIED = 0.7
"""The share of a turn's match that passes to the next, if that only corrects it or gives the go-ahead."""
_TIME_WORDS = re.compile(
    r"\b(yesterday|today|tomorrow|tonight|ago|recently|since|(year|month|week)s?"
    r"|(last|next|this) (night|weekend|spring|summer|autumn|fall|winter|[a-z]{3,6}day))\b"
)
_FIRST_PERSON, _SECOND_PERSON = re.compile(r"\b(i|me|my|we|our)\b"), re.compile(r"\byour?\b")


@dataclass(frozen=True)
class Weights:
    keywords: float = 0.5
    vectors: float = 0.5
    answer: float = 0.55
    """Of a question's match, to the message after it: an answer seldom repeats the question's words."""
    outcome: float = 0.7
    """Of the best match in an agent's turn, to the reply that ends it."""
    aside: float = 0.35
    """Off what an agent says on the way there, and off a reply that the owner turned down."""
    nearby: float = 0.2
    """Of a match, to the message before it and to those two places away, mostly by the same author."""
    thread: float = 0.9
    """Of the best match in a thread on one day, to the others there."""
    opening: float = 0.15
    """To the first two of a thread on one day, which say what it is about."""
    length: float = 0.45
    author: float = 0.6
    period: float = 1.15
    dated: float = 0.1
    """To a person's message that says when something happened: it has news to tell."""
    when: float = 0.5
    """To such a message as well, if the query asks when."""
    personal: float = 0.1
    """To a person's message that is about its writer, and off one that is about its reader."""
    verbatim: float = 1.0
    memory: float = 0.6
    """To an approved memory, which has no neighbours and no length to speak for it."""


class Pools(NamedTuple):
    """The best matches of either kind, and whether there are more."""

    by_words: list[Match]
    by_vector: list[Match]
    more_words: bool
    more_vectors: bool

    @property
    def matches(self) -> dict[int, Match]:
        return {match.key: match for match in (*self.by_vector, *self.by_words)}


def fuse(found: Pools, weights: Weights) -> dict[int, float]:
    """Each list is scaled from its weakest to its best. Unlike ranks, that keeps a clear lead clear."""
    lists = (
        (found.by_words, weights.keywords, min(m.score for m in found.by_words) if found.more_words else 0),
        (found.by_vector, weights.vectors, min(m.score for m in found.by_vector) if found.more_vectors else UNRELATED),
    )
    in_use = sum(weight for matches, weight, _ in lists if matches)
    fused: dict[int, float] = defaultdict(float)
    for matches, weight, floor in lists:
        best = max((match.score for match in matches), default=0)
        for match in matches:
            share = (match.score - floor) / (best - floor) if best > floor else 1
            fused[match.key] += weight / in_use * share
    return fused


def in_context(
    matches: dict[int, Match], fused: dict[int, float], query: Query, weights: Weights, turns: Sequence[Turn] = ()
) -> dict[int, float]:
    """Add what the place of a passage says. Only an answer is a candidate without matching by itself."""
    answers = {key + 1: (weights.answer * fused[key], key) for key, match in matches.items() if match.asks}
    # An agent's answer is not its next message, which says "let me look", but the last of its turn.
    for key in (key for turn in turns for key in (*turn.prompt, *turn.steps, *turn.outcome)):
        answers.pop(key, None)
    answers |= {key: (weights.outcome * lead, source) for key, (lead, source) in _outcomes(turns, fused)}
    asides = {key for turn in turns for key in (*turn.steps, *(turn.outcome if turn.is_turned_down else ()))}
    answering = {key: matches[source] for key, (share, source) in answers.items() if share}
    candidates = matches if query.exact else answering | matches
    best: dict[int, float] = defaultdict(float)
    for key, score in fused.items():
        best[thread_of(key)] = max(best[thread_of(key)], score)
    days = {match.day for match in matches.values()}
    closeness = {day: query.period.closeness(day) for day in days if day and query.period}
    return {
        key: fused.get(key, 0)
        + (answers[key][0] if key in answers else 0)
        - weights.aside * (key in asides)
        + weights.nearby * (fused.get(key + 1, 0) + fused.get(key - 2, 0) + fused.get(key + 2, 0))
        + weights.thread * best[thread_of(key)]
        + weights.opening * (position_of(key) < 2)
        + weights.period * (closeness.get(match.day, 0) if match.day else 0)
        for key, match in candidates.items()
    }


def _outcomes(turns: Sequence[Turn], fused: dict[int, float]) -> Iterator[tuple[int, tuple[float, int]]]:
    """The best passage of each turn's last reply, with the best match that led up to it and the key of that."""
    carried: list[tuple[float, int]] = []
    for turn in turns:
        leads = carried + [(fused[key], key) for key in (*turn.prompt, *turn.steps) if key in fused]
        if turn.outcome and leads:
            yield max(turn.outcome, key=lambda key: fused.get(key, 0)), max(leads)
        leads += [(fused[key], key) for key in turn.outcome if key in fused]
        goes_on = leads and turn.next and turn.next.outcome and turn.next.carries_on
        carried = [(_CARRIED * max(leads)[0], max(leads)[1])] if goes_on else []


def shortlist(scores: dict[int, float], matches: dict[int, Match], size: int) -> list[int]:
    """The keys worth reading, with room for more than one long document."""
    taken: Counter[str | int] = Counter()
    chosen = []
    for key in sorted(scores, key=scores.__getitem__, reverse=True):
        owner = matches[key].id if key in matches else key
        taken[owner] += 1
        if taken[owner] <= _PASSAGES_PER_ID:
            chosen.append(key)
    return chosen[:size]


def merit(row: Row, query: Query, weights: Weights) -> float:
    """What only the passage itself can say."""
    length = math.log(min(max(row["size"], _SHORT), _LONG) / _SHORT) / math.log(_LONG / _SHORT)
    content = " ".join(fold(row["content"]).split()) if query.literals else ""
    verbatim = sum(_stands_in(literal, content) for literal in query.literals) / (len(query.literals) or 1)
    told = row["content"][: row["size"]].lower() if row["named"] else ""
    own, theirs = len(_FIRST_PERSON.findall(told)), len(_SECOND_PERSON.findall(told))
    return (
        weights.length * length
        + weights.author * bool(row["named"] and row["author"] in query.authors)
        + (weights.dated + weights.when * query.asks_when) * bool(_TIME_WORDS.search(told))
        + weights.personal * (own - theirs) / (own + theirs + 1)
        + weights.verbatim * verbatim
        + weights.memory * bool(row["kind"] == "memory")
    )


def fits(row: Row, query: Query) -> bool:
    """Whether a hit is about the query at all, which its score cannot say: that is a share of the best match."""
    held = set(map(stem, WORD.findall(row["content"])))
    found = [stem(word) in held or bool(UNSPACED.search(word) and word in row["content"]) for word in query.words]
    share = sum(found) / len(found)
    return bool(share > _MOST_WORDS or row["similarity"] + _WORDS_WORTH * share >= _FITTING)


def _stands_in(literal: str, content: str) -> bool:
    if literal not in content:
        return False
    return bool(UNSPACED.search(literal) or re.search(rf"(?<!\w){re.escape(literal)}(?!\w)", content))
