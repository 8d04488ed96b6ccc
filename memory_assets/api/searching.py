"""Search by keyword and meaning."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from memory_assets.api.base import Facade
from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.review.scopes import resolve_scope
from memory_assets.search import Audience, Filters, SearchResult, search


class Searching(Facade):
    def search(
        self,
        query: str,
        k: int = 10,
        *,
        kinds: str | Iterable[str] | None = None,
        source: str | None = None,
        scope: str | None = None,
        author: str | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        audience: Audience = "owner",
    ) -> SearchResult:
        """The best `k` memories, messages, documents and skills; facets only if `kinds` names them.

        `source` is a source's kind or id, `scope` a scope or a workspace's name, and `author` part of a name
        or handle, or `me`. Both days are included, and may be typed as for `timeline`. With `audience="agent"`
        there are no facets, no private memories, and history only from the sources that are open to agents.
        """
        if scope:
            # A name that is no scope finds nothing, as an unknown source or author does.
            with self._store.read() as db, suppress(InvalidInputError, NotFoundError):
                scope = resolve_scope(db, scope)
        filters = Filters.checked(kinds, source, scope, author, since, until, audience, self._store.today())
        return search(self._store, query, k, filters)
