"""What a stage's report becomes in Dagster, and how it gets back to the command that launched the run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from typing import Any

import dagster as dg

from memory_assets.defs.partitions import days_of
from memory_assets.defs.resources import StoreResource
from memory_assets.reports import Report
from memory_assets.store import Store
from memory_assets.sync.graph import DAILY
from memory_assets.sync.stages import run_stage

RELATIONS = {
    "source_files": "source_files",
    "raw_events": "events",
    "thread_chunks": "thread_chunks",
    "daily_chunks": "daily_chunks",
    "checkpoints": "checkpoints",
    "facets": "facets",
    "memory_queue": "memory_queue",
    "approved_memories": "memories",
}

_reports: ContextVar[list[tuple[str, Report]] | None] = ContextVar("reports", default=None)


def materialize(context: dg.AssetExecutionContext, duckdb: StoreResource, **options: Any) -> dg.MaterializeResult[None]:
    """Run the stage of the asset's own name over the run's partitions."""
    asset, store = context.asset_key.path[0], duckdb.store
    report = run_stage(store, asset, days_of(context) if asset in DAILY else (), **options)
    collect(context, asset, report)
    return dg.MaterializeResult(metadata=describe(store, asset, report, report.rows))


def describe(store: Store, asset: str, report: Report, rows: Mapping[date, int]) -> dict[str, Any]:
    """Counts and schema. A range run copies its metadata to each day, so totals are labelled as the run's."""
    metadata: dict[str, Any] = {f"{name} (this run)": count for name, count in report.counts.items()}
    if asset in DAILY:
        metadata["rows (this run's days)"] = sum(rows.values())
    if report.waiting:
        metadata["waiting"] = report.waiting
    if relation := RELATIONS.get(asset):
        with store.read() as db:
            columns = [dg.TableColumn(c["column_name"], c["column_type"]) for c in db.rows(f"describe {relation}")]
            metadata["dagster/column_schema"] = dg.TableSchema(columns)
            metadata["dagster/table_name"] = relation
            if asset != "facets":
                metadata["dagster/row_count"] = db.value(f"select count(*) from {relation}")
    return metadata


def collect(context: dg.AssetExecutionContext | dg.OpExecutionContext, asset: str, report: Report) -> None:
    if report.waiting:
        context.log.warning(f"{asset} is waiting: {report.waiting}")
    if (reports := _reports.get()) is not None:
        reports.append((asset, report))


@contextmanager
def collecting() -> Iterator[list[tuple[str, Report]]]:
    """Gather the reports of the in-process runs inside this block."""
    reports: list[tuple[str, Report]] = []
    token = _reports.set(reports)
    try:
        yield reports
    finally:
        _reports.reset(token)
