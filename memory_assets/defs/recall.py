"""The ways back into the history: the search index, checkpoints and the journal."""

import dagster as dg

from memory_assets.checkpoints.stage import build_checkpoints
from memory_assets.defs.declarations import made_by, priority, stage, table
from memory_assets.defs.ingest import commands, daily_chunks, raw_events
from memory_assets.defs.partitions import DAYS, ONE_RUN
from memory_assets.defs.review import decisions
from memory_assets.journal.stages import summarise_days, summarise_weeks
from memory_assets.reports import Report
from memory_assets.search.index.stages import embed_days, index_keywords
from memory_assets.store.sql_models import model_version
from memory_assets.sync.graph import Work


@dg.asset(
    deps=[raw_events],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="recall",
    kinds={"lancedb"},
    op_tags=priority(1),  # Search works as early as it can.
)
@stage
def keyword_index(work: Work) -> Report:
    """Current events, documents and skills, searchable by keyword."""
    return index_keywords(work.store, work.days)


@dg.asset(
    deps=[keyword_index],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="recall",
    kinds={"lancedb"},
    op_tags=priority(-2),  # By far the slowest, and everything else is usable without it.
)
@stage
def embeddings(work: Work) -> Report:
    """Vectors for the indexed text, newest first. No text is embedded twice."""
    return embed_days(work.store, work.days)


@dg.asset(
    deps=[raw_events],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="recall",
    kinds={"duckdb"},
    code_version=model_version("stg_checkpoints"),
    metadata=table("checkpoints") | made_by("stg_checkpoints"),
    op_tags=priority(-1),
)
@stage
def checkpoints(work: Work) -> Report:
    """Assistant turn boundaries in agent sessions, with the files in context."""
    return build_checkpoints(work.store, work.days)


@dg.asset(
    deps=[daily_chunks, raw_events, commands, decisions],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="journal",
    kinds={"markdown"},
    code_version=model_version("stg_daily_threads", "stg_session_turns"),
    metadata=table("daily_summaries") | made_by("stg_daily_threads"),
    op_tags=priority(-1),
)
@stage
def daily_summaries(work: Work) -> Report:
    """What happened each day, less what the owner has rejected, as an unreviewed page under `journal/`."""
    return summarise_days(work.store, work.days)


@dg.asset(
    deps=[daily_summaries],
    partitions_def=DAYS,
    backfill_policy=ONE_RUN,
    group_name="journal",
    kinds={"markdown"},
    metadata=table("weekly_summaries"),
    op_tags=priority(-1),
)
@stage
def weekly_summaries(work: Work) -> Report:
    """The page of the week that each day lies in."""
    return summarise_weeks(work.store, work.days)
