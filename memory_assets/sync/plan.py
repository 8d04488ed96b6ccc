"""What to run next. `memory sync` and the sensors both follow this plan."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import pairwise

from memory_assets.store import Store, dirty
from memory_assets.sync.graph import Graph, Stage

# Dagster records two events for each asset and day of a range, which outweighs the work beyond these sizes.
MOST_RANGE_DAYS = 7
MOST_RANGES = 2

Due = dict[str, list[date]]
"""The stages with work, in the graph's order, each with its days, newest first."""


@dataclass(frozen=True)
class Limits:
    """What a sync stays within."""

    until: Collection[str] = ()
    """Only what these assets need. None of them means everything."""
    without: Collection[str] = ()
    first: date = date.min
    last: date = date.max

    def stages(self, graph: Graph) -> frozenset[str]:
        return (graph.until(self.until) if self.until else frozenset(graph)).difference(self.without)


def marks_within(store: Store, limits: Limits, retry_before: datetime) -> dict[str, list[date | None]]:
    """The marks that these limits leave, as far as that can be told without the graph, and so without Dagster."""
    with store.read() as db:
        marks = dirty.due(db, retry_before)
    within = {
        asset: [day for day in days if day is None or limits.first <= day <= limits.last]
        for asset, days in marks.items()
        if asset not in limits.without
    }
    return {asset: days for asset, days in within.items() if days}


def due_now(store: Store, graph: Graph, limits: Limits, retry_before: datetime) -> Due:
    """Leaves alone what was deferred since `retry_before`, and what is made from an asset whose check fails."""
    with store.read() as db:
        marks = marks_within(store, limits, retry_before)
        failing = set(db.column("select distinct asset from failed_checks"))
    wanted = limits.stages(graph)
    return {
        name: sorted((day for day in marks[name] if day), reverse=True)
        for name in graph
        if name in marks and name in wanted and not (failing and failing & graph.needed_for(name) - {name})
    }


def due_stages(store: Store, graph: Graph, limits: Limits) -> Iterator[tuple[Stage, list[date]]]:
    """The stages of one sync. The caller runs each before asking for the next."""
    started = datetime.now(UTC)
    runs: Counter[str] = Counter()
    while True:
        # While someone reviews, every decision makes the queue dirty again. The later stages must still run.
        due = {name: days for name, days in due_now(store, graph, limits, started).items() if days or runs[name] < 2}
        if not due:
            return
        name = next(iter(due))
        runs[name] += 1
        yield graph[name], due[name]


def newest_range(days: Collection[date]) -> tuple[date, date] | None:
    """The newest unbroken range of these days, or None if they are too many or too scattered for range runs."""
    ordered = sorted(days, reverse=True)
    starts = [later for later, earlier in pairwise(ordered) if (later - earlier).days > 1] + ordered[-1:]
    return None if len(ordered) > MOST_RANGE_DAYS or len(starts) > MOST_RANGES else (starts[0], ordered[0])
