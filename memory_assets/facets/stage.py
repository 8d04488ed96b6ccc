"""The facets stage: chunks become claims, each with a verbatim quote, and no result is computed twice."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date

from memory_assets.facets.agent_notes import noted_facets
from memory_assets.facets.analysis import Caller, Planner
from memory_assets.facets.analysis_types import AnalysisType, analysis_types, refresh_types
from memory_assets.facets.budget import Budget
from memory_assets.facets.rows import FacetRows
from memory_assets.reports import Report, progress
from memory_assets.store.batches import rows_by_day
from memory_assets.store.database import Store

__all__ = ["AnalysisType", "Estimate", "analysis_types", "estimate", "extract_facets", "refresh_types"]

BATCH_CHUNKS = 500
"""Days are published together until they hold this many chunks."""
REPLY_TOKENS = 150
"""A guess at the mean reply. Most are empty lists."""


@dataclass
class Estimate:
    """What extraction would do. Tokens are estimated from the length of the text."""

    model: str
    daily_token_cap: int
    tokens_spent_today: int
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached: int = 0
    """Chunks that need no work."""
    local: int = 0
    """Chunks that the local engine would read, at no cost."""
    withheld: int = 0
    """Chunks kept from a remote provider because their source does not allow it."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def extract_facets(
    store: Store,
    days: Collection[date],
    types: Collection[str] | None = None,
    dagster_run_id: str | None = None,
) -> Report:
    """Replace the facets and relationships of these days and types. A day with work left over is deferred."""
    planner, report = Planner(store, types), Report()
    report.parts = {name: {} for name in planner.types}
    caller = Caller(planner, report, dagster_run_id)
    # Two runs at once would both miss the cache, and both pay.
    with store.lock("facets"):
        batches = list(_batches(store, days))
        done, total = 0, sum(size for _, size in batches)
        for batch, size in batches:
            rows = FacetRows(batch, planner.types, planner.profile)
            steps = iter(range(done + 1, done + size))
            for page in planner.pages(batch):
                for _ in caller.complete(page):
                    progress("Extracting", next(steps, done + size), total)
                for job in page.jobs:
                    report.counts["chunks_cached"] += not job.missing
                    if not rows.add(job, page.results):
                        report.counts["chunks_waiting"] += 1
                        report.deferred.add(job.passage.day)
            with store.write() as db:
                rows.replace(db)
                db.insert("facets", noted_facets(db, batch, planner.types))
                for name, day, count in rows.counts(db):
                    report.parts[name][day] = count
                    report.rows[day] = report.rows.get(day, 0) + count
            done += size
            progress("Extracting", done, total)
    report.counts["facets"] = sum(report.rows.values())
    return report


def estimate(store: Store, days: Collection[date]) -> Estimate:
    """The calls and tokens that `extract_facets` would need for these days. It writes nothing."""
    planner = Planner(store)
    cap = planner.settings.daily_token_cap
    result = Estimate(planner.engine.model, cap, Budget(store, cap).spent())
    counted: set[str] = set()
    for batch, _ in _batches(store, days):
        for page in planner.pages(batch):
            for job in page.jobs:
                result.withheld += job.engine is not planner.engine
                if not job.missing or job.content in counted:
                    result.cached += 1
                elif job.is_paid:
                    counted.add(job.content)
                    result.calls += 1
                    result.input_tokens += job.tokens
                    result.output_tokens += REPLY_TOKENS
                else:
                    result.local += 1
    return result


def _batches(store: Store, days: Collection[date]) -> Iterator[tuple[list[date], int]]:
    """Groups of days, newest first, each with its number of thread chunks."""
    with store.read() as db:
        sizes = rows_by_day(db, "thread_chunks", list(days))
    batch: list[date] = []
    size = 0
    for day in sorted(set(days), reverse=True):
        if size and size + sizes.get(day, 0) > BATCH_CHUNKS:
            yield batch, size
            batch, size = [], 0
        batch.append(day)
        size += sizes.get(day, 0)
    if batch:
        yield batch, size
