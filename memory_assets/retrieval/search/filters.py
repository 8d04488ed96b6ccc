"""What a search is limited to, by the caller's wish and by who is asking."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from memory_assets.errors import InvalidInputError
from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE
from memory_assets.retrieval.search.results import KINDS, Audience
from memory_assets.store.database import Store
from memory_assets.store.index.expressions import between, contains, one_of


@dataclass(frozen=True)
class Filters:
    kinds: frozenset[str]
    source: str | None
    scope: str | None
    author: str | None
    since: date | None
    until: date | None
    audience: Audience

    def __post_init__(self) -> None:
        if self.audience not in ("owner", "agent"):
            raise InvalidInputError(f"There is no audience {self.audience!r}.", "Use owner or agent.")
        if self.since and self.until and self.since > self.until:
            raise InvalidInputError(f"{self.since} is after {self.until}.", "Swap the two days.")

    def where(self, store: Store) -> str:
        """The filter for both tables of the index."""
        clauses = [one_of("kind", sorted(self.kinds))]
        if self.source:
            clauses.append(f"({one_of('source', [self.source])} or {one_of('source_id', [self.source])})")
        if self.scope:
            clauses.append(one_of("scope", [self.scope]))
        if self.author == "me":
            clauses.append(one_of("role", ["owner"]))
        elif self.author:
            clauses.append(f"({contains('author', self.author)} or {contains('handle', self.author)})")
        if self.since or self.until:
            clauses.append(between("day", self.since or date.min, self.until or date.max))
        if self.audience == "agent":
            with store.read() as db:
                opened = db.column("select id from sources where open_to_agents and removed_at is null")
            shared = f"kind = 'memory' and scope != '{PRIVATE_SCOPE}'"
            history = f"kind not in ('memory', 'facet') and {one_of('source_id', opened)}"
            clauses.append(f"(({shared}) or ({history}))")
        return " and ".join(clauses)

    def admits(self, scope: str) -> bool:
        """Whether a memory may be returned, given the scope that it has now."""
        return self.scope in (None, scope) and (self.audience == "owner" or scope != PRIVATE_SCOPE)


def chosen_kinds(kinds: str | Iterable[str] | None) -> frozenset[str]:
    """Facets are unreviewed, so they are searched only by name."""
    chosen = frozenset([kinds] if isinstance(kinds, str) else kinds or ())
    if unknown := chosen.difference(KINDS):
        raise InvalidInputError(f"There is no kind {min(unknown)!r}.", f"Use one of: {', '.join(KINDS)}.")
    return chosen or frozenset(KINDS) - {"facet"}


def full_scope(scope: str | None) -> str | None:
    """A bare name stands for a workspace."""
    if not scope or scope in (USER_SCOPE, PRIVATE_SCOPE) or scope.startswith(("workspace:", "agent:")):
        return scope or None
    return f"workspace:{scope}"
