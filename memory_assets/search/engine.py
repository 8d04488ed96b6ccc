"""A search from end to end. LanceDB is imported only once there is an index to read."""

from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from memory_assets.errors import InvalidInputError, UnavailableError
from memory_assets.search.filters import Filters
from memory_assets.search.index import folder
from memory_assets.search.results import WEAK, SearchResult
from memory_assets.store import dirty
from memory_assets.store.database import Store
from memory_assets.store.session import Row

if TYPE_CHECKING:
    from memory_assets.embedding import Vectors
    from memory_assets.search.ranking import Weights

MAX_HITS = 1000


def search(
    store: Store, query: str, k: int = 10, filters: Filters | None = None, weights: "Weights | None" = None
) -> SearchResult:
    """The best `k` hits. A query without a word in it has none."""
    if not 1 <= k <= MAX_HITS:
        raise InvalidInputError(f"A search cannot return {k} hits.", f"Ask for 1 to {MAX_HITS}.")
    filters = filters or Filters()
    query = query.encode(errors="replace").decode()
    if "memory" in filters.kinds and folder.lacks_new_memories(store.home):
        from memory_assets.search.index.stages import index_memories

        if folder.state(store.home) is None:
            _refuse_if_lost(store)
        index_memories(store)
    # A writer may clear away the files under a search, so only a failure with none about is damage.
    for writers_held_off in (nullcontext(), nullcontext(), store.lock("index")):
        with writers_held_off:
            state = folder.state(store.home)
            if state is None or not folder.has_table(store.home, folder.PASSAGES):
                return _without_index(store, query, state)
            with suppress(folder.DamagedIndexError):
                return _search(store, state, query, k, filters, weights)
    folder.flag_damage(store.home)
    raise folder.DamagedIndexError


def _search(
    store: Store, state: folder.State, text: str, k: int, filters: Filters, weights: "Weights | None"
) -> SearchResult:
    from memory_assets.embedding import configured_embedder
    from memory_assets.search.commands import with_commands
    from memory_assets.search.index.reader import reader
    from memory_assets.search.lookup import ranked_rows
    from memory_assets.search.meaning import query_vector
    from memory_assets.search.query import understand
    from memory_assets.search.ranking import Weights, fits
    from memory_assets.search.snippets import as_hit

    if filters.kinds == {"command"}:
        return SearchResult(query=text, hits=with_commands(store, text, (), k, filters))
    settings, weights, where = store.settings.embedding, weights or Weights(), filters.where(store)
    with reader(store.home, state, configured_embedder(settings).name) as index:
        query = understand(text, index, store.today())
        passages, embedded = index.counts()
        notice = _shortfall(passages, embedded, state)

        def embed() -> "Vectors | None":
            nonlocal notice
            if not embedded or not weights.vectors or query.exact:
                return None
            try:
                return query_vector(settings, query.meaning)
            except UnavailableError as error:
                notice = f"Searched by keywords only. {error}"
                return None

        rows = ranked_rows(index, query, embed, where, k, weights) if query.words else []
    rows = _still_true(store, rows, k, filters)
    hits = with_commands(store, text, [as_hit(row, query.words, store.zone) for row in rows], k, filters)
    # Beside other kinds, a command is a hit only if it holds every word.
    weak = bool(hits) and all(hit.kind != "command" for hit in hits) and not any(fits(row, query) for row in rows)
    is_thin = (weak or len(hits) < k) and filters.kinds - {"memory", "facet"}
    return SearchResult(
        query=text,
        hits=hits,
        vectors_incomplete=notice is not None,
        notice=" ".join(filter(None, [WEAK if weak else None, _backlog(store) if is_thin else None, notice])) or None,
        weak=weak,
    )


def _still_true(store: Store, rows: list[Row], k: int, filters: Filters) -> list[Row]:
    """The first `k` rows. The index only finds a memory: the gate says whether it stands, and its text."""
    current: dict[str, Row] = {}
    if any(row["kind"] == "memory" for row in rows[:k]):
        with store.read() as db:
            found = db.rows(
                "select id, scope, text from memories where id in $ids",
                ids=[row["id"] for row in rows if row["kind"] == "memory"],
            )
        current = {memory["id"]: memory for memory in found if filters.admits(memory["scope"])}
    return [
        row | (current[row["id"]] if row["kind"] == "memory" else {"text": row["content"][: row["size"]]})
        for row in rows
        if row["kind"] != "memory" or row["id"] in current
    ][:k]


def _shortfall(passages: int, embedded: int, state: folder.State) -> str | None:
    if embedded >= passages:
        return None
    kept_back = ", except those that may not go to a remote model" if state.withheld else ""
    return (
        f"{passages - embedded:,} of {passages:,} passages have no vector yet, so only keywords find them. "
        f"`memory sync` embeds them{kept_back}."
    )


def _backlog(store: Store) -> str | None:
    with store.read() as db:
        days = len(dirty.days(db, "keyword_index"))
    return f"The history of {days:,} day{'s' * (days > 1)} is not indexed yet. Run `memory sync`." if days else None


def _without_index(store: Store, query: str, state: folder.State | None) -> SearchResult:
    if state is None or not folder.is_intact(store.home):
        _refuse_if_lost(store)
    return SearchResult(query=query, hits=(), notice="Nothing is indexed yet. Run `memory sync`.")


def _refuse_if_lost(store: Store) -> None:
    """An index that is yet to be built is empty. One that was built and is gone must not pass for empty."""
    with store.read() as db:
        has_history = db.value(
            """select 1 from event_log where day not in (
                   select day from dirty where asset in ('raw_events', 'keyword_index'))
               and source not in ('typed', 'proposal') limit 1"""
        )
    if has_history:
        raise folder.DamagedIndexError
