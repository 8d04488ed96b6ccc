"""One query against the index: match by words and by vector, rank, and read the best."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from memory_assets.embedding import Vectors
from memory_assets.search import ranking
from memory_assets.search.index.expressions import between
from memory_assets.search.index.reader import Match, Reader
from memory_assets.search.query import Query
from memory_assets.store.session import Row

POOL = 200
SHORTLIST = 50
_WIDEST_POOL = 20_000


def ranked_rows(
    index: Reader, query: Query, embed: Callable[[], Vectors | None], where: str, k: int, weights: ranking.Weights
) -> list[Row]:
    """Rows with a `score`, best first, one for each memory, message or document.

    The keywords are looked up while `embed` computes the query's vector.
    """
    find_words = partial(index.by_words, " ".join(query.words), query.phrases, exact=query.exact)
    with ThreadPoolExecutor(1) as beside:
        keywords = beside.submit(_pool, find_words, query, where, k)
        vector = embed()
        by_vector = [] if vector is None else _pool(partial(index.by_vector, vector), query, where, k)[0]
        by_words, more_words = keywords.result()
    matches = {match.key: match for match in by_vector if match.score > ranking.UNRELATED}
    by_vector = list(matches.values())
    matches |= {match.key: match for match in by_words}

    fused = ranking.fuse(by_words, by_vector, weights, cut_off=more_words)
    scores = ranking.in_context(matches, fused, query, weights)
    rows = index.rows(ranking.shortlist(scores, matches, SHORTLIST + 2 * k), where) if scores else []
    for row in rows:
        row["score"] = round(scores[row["key"]] + ranking.merit(row, query, weights), 4)
    best: dict[tuple[str, str], Row] = {}
    for row in sorted(rows, key=lambda row: (row["score"], row["key"]), reverse=True):
        best.setdefault((row["kind"], row["id"]), row)
    return list(best.values())


def _pool(find: Callable[[str, int], list[Match]], query: Query, where: str, k: int) -> tuple[list[Match], bool]:
    """The best matches, and whether there are more."""
    size = max(POOL, 2 * k)
    found = find(where, size)
    # One long document can fill the pool by itself.
    while len(found) == size < _WIDEST_POOL and len({match.id for match in found}) < k:
        size *= 5
        found = find(where, size)
    more = len(found) == size
    if more and query.period:
        # In years of history, the best matches of one week need not be among the best of all.
        days = " or ".join(between("day", *days) for days in query.period.ranges)
        found = list({match.key: match for match in found + find(f"{where} and ({days})", POOL // 4)}.values())
    return found, more
