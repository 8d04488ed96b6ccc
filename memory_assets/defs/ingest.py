"""From source files to events, commands and chunks."""

import dagster as dg

from memory_assets.defs.declarations import checks, made_by, stage, table
from memory_assets.defs.partitions import DAYS, ONE_RUN
from memory_assets.ingest.chunks import chunk_days, chunk_threads
from memory_assets.ingest.commands import append_commands
from memory_assets.ingest.events import append_events
from memory_assets.ingest.scan import scan_sources
from memory_assets.reports import Report
from memory_assets.store.sql_models import model_version
from memory_assets.sync.graph import Work


@dg.asset(
    group_name="ingest",
    kinds={"python"},
    metadata=table("source_files"),
    check_specs=checks("source_files"),
)
@stage
def source_files(work: Work) -> Report:
    """New and changed files, parsed and redacted into the inbox. Notes which days they touch."""
    return scan_sources(work.store)


@dg.asset(
    deps=[source_files],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="ingest",
    kinds={"duckdb"},
    code_version=model_version("events"),
    metadata=table("events") | made_by("events"),
    check_specs=checks("raw_events"),
)
@stage
def raw_events(work: Work) -> Report:
    """The day's inbox rows, appended to `events`. Moves `document_heads`."""
    return append_events(work.store, work.days)


@dg.asset(
    deps=[source_files],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="ingest",
    kinds={"duckdb"},
    code_version=model_version("commands"),
    metadata=table("commands") | made_by("commands"),
    check_specs=checks("commands"),
)
@stage
def commands(work: Work) -> Report:
    """The shell commands that agents ran that day, redacted, each with what came of it."""
    return append_commands(work.store, work.days)


@dg.asset(
    deps=[raw_events],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="ingest",
    kinds={"duckdb"},
    code_version=model_version("stg_message_chunks"),
    metadata=table("thread_chunks") | made_by("stg_message_chunks"),
    check_specs=checks("thread_chunks"),
)
@stage
def thread_chunks(work: Work) -> Report:
    """Windows of one thread, session or note. An appended message or edited paragraph changes one."""
    return chunk_threads(work.store, work.days)


@dg.asset(
    deps=[raw_events],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="ingest",
    kinds={"duckdb"},
    code_version=model_version("stg_daily_chunks"),
    metadata=table("daily_chunks") | made_by("stg_daily_chunks"),
    check_specs=checks("daily_chunks"),
)
@stage
def daily_chunks(work: Work) -> Report:
    """One day across all channels."""
    return chunk_days(work.store, work.days)
