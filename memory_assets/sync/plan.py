"""What to run next. `memory sync` and the sensors both follow this plan."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

from memory_assets.store import Store, dirty
from memory_assets.sync.graph import PHASES, UPSTREAM, Phase

# Dagster records two events for each asset and day of a range, which outweighs the work beyond these sizes.
MOST_RANGE_DAYS = 7
MOST_RANGES = 2


@dataclass(frozen=True)
class Step:
    """One Dagster run."""

    phase: Phase
    assets: tuple[str, ...]
    first: date | None = None
    last: date | None = None
    is_import: bool = False
    """Too many days for a range run: do the work first, and tell Dagster about the days later."""


@dataclass(frozen=True)
class Limits:
    """What the owner asked a sync to stay within."""

    assets: Collection[str] = frozenset(UPSTREAM)
    first: date = date.min
    last: date = date.max


def due_steps(store: Store, limits: Limits) -> Iterator[Step]:
    """The steps of one sync. The caller runs each before asking for the next."""
    started = datetime.now(UTC)
    runs: Counter[str] = Counter()
    while step := next_step(store, started, limits):
        # While someone reviews, every decision makes the queue dirty again. The later phases must still run.
        runs[step.phase.name] += 1
        if not step.phase.daily and runs[step.phase.name] == 2:
            limits = replace(limits, assets=set(limits.assets) - set(step.phase.assets))
        yield step


def next_step(store: Store, retry_before: datetime, limits: Limits) -> Step | None:
    """The earliest phase with work, leaving alone what was deferred since `retry_before`."""
    with store.read() as db:
        due = dirty.due(db, retry_before)
    for phase in PHASES:
        wanted = [asset for asset in phase.assets if asset in limits.assets]
        marks = {
            asset: [day for day in due.get(asset, ()) if day is None or limits.first <= day <= limits.last]
            for asset in wanted
        }
        assets: list[str] = []
        for asset in wanted:
            if marks[asset] or not set(UPSTREAM[asset]).isdisjoint(assets):
                assets.append(asset)
        if not assets:
            continue
        days = sorted({day for marked in marks.values() for day in marked if day}, reverse=True)
        return _over_days(phase, tuple(assets), days) if phase.daily else Step(phase, tuple(assets))
    return None


def first_day(store: Store) -> date:
    """The first partition: the day of the oldest plausible event, or a month ago if that is earlier."""
    with store.read() as db:
        first: date = db.value(
            """select least((select min(day) from event_log), (select min(day) from inbox),
                            (select min(day) from dirty), $default)""",
            default=store.today() - timedelta(days=30),
        )
    return first


def _over_days(phase: Phase, assets: tuple[str, ...], days: list[date]) -> Step:
    """The newest unbroken range of these days, or all of them as an import."""
    starts = [later for later, earlier in pairwise(days) if (later - earlier).days > 1] + days[-1:]
    if len(days) > MOST_RANGE_DAYS or len(starts) > MOST_RANGES:
        return Step(phase, assets, days[-1], days[0], is_import=True)
    return Step(phase, assets, starts[0], days[0])
