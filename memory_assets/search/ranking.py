"""How matches become a ranking. Every signal is a share of a perfect match, and the shares add up."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memory_assets.search.index.keys import position_of, thread_of
from memory_assets.search.index.reader import Match
from memory_assets.search.query import Query
from memory_assets.search.words import UNSPACED, fold
from memory_assets.store.session import Row

UNRELATED = 0.1
"""The cosine similarity below which a vector is no match at all."""
_SHORT, _LONG = 20, 400
_PASSAGES_PER_ID = 3


@dataclass(frozen=True)
class Weights:
    keywords: float = 0.5
    vectors: float = 0.5
    answer: float = 0.45
    """Of a question's match, to the message after it: an answer seldom repeats the question's words."""
    nearby: float = 0.15
    """Of a match, to the message before it and to those two places away, mostly by the same author."""
    thread: float = 0.7
    """Of the best match in a thread on one day, to the others there."""
    opening: float = 0.15
    """To the first two of a thread on one day, which say what it is about."""
    length: float = 0.45
    author: float = 0.55
    period: float = 1.0
    verbatim: float = 1.0
    memory: float = 0.5
    """To an approved memory, which has no neighbours and no length to speak for it."""


def fuse(by_words: Sequence[Match], by_vector: Sequence[Match], weights: Weights, *, cut_off: bool) -> dict[int, float]:
    """Each list is scaled from its weakest to its best. Unlike ranks, that keeps a clear lead clear."""
    lists = (
        (by_words, weights.keywords, min((m.score for m in by_words), default=0) if cut_off else 0),
        (by_vector, weights.vectors, UNRELATED),
    )
    in_use = sum(weight for matches, weight, _ in lists if matches)
    fused: dict[int, float] = defaultdict(float)
    for matches, weight, floor in lists:
        best = max((match.score for match in matches), default=0)
        for match in matches:
            share = (match.score - floor) / (best - floor) if best > floor else 1
            fused[match.key] += weight / in_use * share
    return fused


def in_context(matches: dict[int, Match], fused: dict[int, float], query: Query, weights: Weights) -> dict[int, float]:
    """Add what the place of a passage says. Only an answer is a candidate without matching by itself."""
    answers = {key + 1: match for key, match in matches.items() if match.asks and weights.answer}
    candidates = matches if query.exact else answers | matches
    best: dict[int, float] = defaultdict(float)
    for key, score in fused.items():
        best[thread_of(key)] = max(best[thread_of(key)], score)
    days = {match.day for match in matches.values()}
    closeness = {day: query.period.closeness(day) for day in days if day and query.period}
    return {
        key: fused.get(key, 0)
        + weights.answer * (fused[key - 1] if key in answers else 0)
        + weights.nearby * (fused.get(key + 1, 0) + fused.get(key - 2, 0) + fused.get(key + 2, 0))
        + weights.thread * best[thread_of(key)]
        + weights.opening * (position_of(key) < 2)
        + weights.period * (closeness.get(match.day, 0) if match.day else 0)
        for key, match in candidates.items()
    }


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
    return (
        weights.length * length
        + weights.author * bool(row["named"] and row["author"] in query.authors)
        + weights.verbatim * verbatim
        + weights.memory * bool(row["kind"] == "memory")
    )


def _stands_in(literal: str, content: str) -> bool:
    if literal not in content:
        return False
    return bool(UNSPACED.search(literal) or re.search(rf"(?<!\w){re.escape(literal)}(?!\w)", content))
