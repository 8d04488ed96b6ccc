"""One query against the index: match by words and by vector, rank, and read the best."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from memory_assets.embedding import Vectors
from memory_assets.search import ranking
from memory_assets.search.index.expressions import between
from memory_assets.search.index.reader import Match, Reader
from memory_assets.search.query import Query
from memory_assets.search.ranking import Pools
from memory_assets.search.turns import turns_round
from memory_assets.store.session import Row

POOL = 200
SHORTLIST = 50
_WIDEST_POOL = 20_000

Embed = Callable[[], Vectors | None]


def pools(index: Reader, query: Query, embed: Embed, where: str, size: int) -> Pools:
    """The keywords are looked up while `embed` computes the query's vector."""
    find_words = partial(index.by_words, " ".join(query.words), query.phrases, exact=query.exact)
    with ThreadPoolExecutor(1) as beside:
        keywords = beside.submit(_pool, find_words, query, where, size)
        vector = embed()
        nearest = [] if vector is None else _pool(partial(index.by_vector, vector), query, where, size)[0]
        by_words, more_words = keywords.result()
    by_vector = [match for match in nearest if match.score > ranking.UNRELATED]
    return Pools(by_words, by_vector, more_words, len(by_vector) >= size)


def ranked_rows(index: Reader, query: Query, embed: Embed, where: str, k: int, weights: ranking.Weights) -> list[Row]:
    """Rows with a `score` and a `similarity`, best first, one for each memory, message or document."""
    size, read = max(POOL, 2 * k), SHORTLIST + 2 * k
    while True:
        found = pools(index, query, embed, where, size)
        rows, is_cut = _rank(index, query, found, where, read, weights)
        # One long document, or one message sent again and again, can fill the pool by itself.
        if len(rows) >= k or size >= _WIDEST_POOL or not (is_cut or found.more_words or found.more_vectors):
            return rows
        size, read = 5 * size, 5 * read


def _rank(
    index: Reader, query: Query, found: Pools, where: str, read: int, weights: ranking.Weights
) -> tuple[list[Row], bool]:
    """The best of so many passages, and whether others were left unread."""
    matches, fused = found.matches, ranking.fuse(found, weights)
    scores = ranking.in_context(matches, fused, query, weights)
    shortlist = ranking.shortlist(scores, matches, read)
    in_sessions = [key for key in shortlist if key in matches and matches[key].role in ("owner", "assistant")]
    # A quotation asks for the passages that hold it, and for no others.
    turns = turns_round(index, in_sessions if weights.outcome and not query.exact else ())
    if turns:
        # The others are not known to be asides, so they must not rise past those that are.
        known = {*shortlist, *(key for turn in turns for key in turn.outcome)}
        scores = ranking.in_context(matches, fused, query, weights, turns)
        scores = {key: score for key, score in scores.items() if key in known}
    answers = {
        key: max(turn.answer, key=lambda key: fused.get(key, 0))
        for turn in turns
        for key in turn.prompt
        if key in scores and turn.answer
    }
    keys = {*ranking.shortlist(scores, matches, read), *answers.values()}
    rows = {row["key"]: row for row in index.rows(sorted(keys), where)} if keys else {}
    similarity = {match.key: match.score for match in found.by_vector}
    for key, row in rows.items():
        row["score"] = round(scores.get(key, 0) + ranking.merit(row, query, weights), 4)
        row["similarity"] = similarity.get(key, 0)
    ordered = sorted(rows.values(), key=lambda row: (row["score"], row["key"]), reverse=True)
    answered = {key: rows[answer] for key, answer in answers.items() if answer in rows}
    return list(_distinct(ordered, answered)), len(shortlist) == read


def _distinct(ordered: Iterable[Row], answers: dict[int, Row]) -> Iterator[Row]:
    """Each message once, however often its author sent it, and a prompt with its answer behind it."""
    taken: set[tuple[str | None, ...]] = set()

    def is_new(row: Row) -> bool:
        marks: set[tuple[str | None, ...]] = {(row["kind"], row["id"])}
        if row["kind"] == "event":
            marks.add((row["author"], row["title"], " ".join(row["content"][: row["size"]].lower().split())))
        if is_first := taken.isdisjoint(marks):
            taken.update(marks)
        return is_first

    for row in filter(is_new, ordered):
        yield row
        if (answer := answers.get(row["key"])) and is_new(answer):
            yield answer | {"score": row["score"], "answers": row["id"]}


def _pool(find: Callable[[str, int], list[Match]], query: Query, where: str, size: int) -> tuple[list[Match], bool]:
    """The best matches, and whether there are more."""
    found = find(where, size)
    more = len(found) == size
    if more and query.period:
        # In years of history, the best matches of one week need not be among the best of all.
        days = " or ".join(between("day", *days) for days in query.period.ranges)
        found = list({match.key: match for match in found + find(f"{where} and ({days})", POOL // 4)}.values())
    return found, more
