"""The assets as a sync sees them. `defs/graph.py` derives all of this from Dagster's declarations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from memory_assets.errors import InvalidInputError
from memory_assets.reports import Report
from memory_assets.store import Store


@dataclass(frozen=True)
class Work:
    """What one run of a stage is asked to do."""

    store: Store
    days: list[date] = field(default_factory=list)
    parts: list[str] | None = None
    """Only these analysis types, or these scopes. The asset then stays out of date."""
    run_id: str | None = None
    may_approve: bool = True


@dataclass(frozen=True)
class Output:
    """What a materialization of one asset key is credited to."""

    code_version: str | None
    credits: Mapping[str, str]


@dataclass(frozen=True)
class Stage:
    name: str
    body: Callable[[Work], Report]
    upstream: frozenset[str]
    daily: bool
    outputs: Mapping[str, Output]
    """By asset key. Only `facets` has several."""


class Graph(dict[str, Stage]):
    """Stages by name, in the order that a sync runs them."""

    def made_from(self, name: str) -> list[Stage]:
        return [stage for stage in self.values() if name in stage.upstream]

    def needed_for(self, name: str) -> frozenset[str]:
        """A stage and all that it is made from."""
        return frozenset({name}).union(*map(self.needed_for, self[name].upstream))

    def until(self, assets: Iterable[str]) -> frozenset[str]:
        """What these assets need, each named as the owner may type it: `facets/fact`, `facets` or `lessons`."""
        needed: set[str] = set()
        for typed in assets:
            named = [name for name in self if name.partition("/")[0] == typed or typed in self[name].outputs]
            if not named:
                raise InvalidInputError(f"There is no asset {typed!r}.", f"Use one of: {', '.join(self)}.")
            needed.update(*map(self.needed_for, named))
        return frozenset(needed)
