"""The whole pipeline. Each asset is a docstring, its declarations and one call."""

from collections.abc import Callable, Sequence
from typing import Any

import dagster as dg
from dagster import AssetExecutionContext

from memory_assets.defs.facets import facet_assets
from memory_assets.defs.partitions import scopes
from memory_assets.defs.resources import StoreResource
from memory_assets.defs.results import materialize
from memory_assets.facets.stage import AnalysisType
from memory_assets.review.scopes import published_scopes
from memory_assets.store.sql_models import sql_models, tables_behind
from memory_assets.sync.graph import DAILY, UPSTREAM

Result = dg.MaterializeResult[None]
MAY_APPROVE = "memory/may_approve"


def all_assets(daily: dg.DailyPartitionsDefinition, types: Sequence[AnalysisType]) -> list[dg.AssetsDefinition]:
    facets = facet_assets(daily, types)
    assets = [facets]

    def asset(group: str, kind: str, sql: str = "", **declared: Any) -> Callable[[Callable[..., Result]], None]:
        """Declare an asset with the dependencies that the graph gives its name, and show its SQL model."""

        def declare(function: Callable[..., Result]) -> None:
            name = function.__name__
            deps = [key for parent in UPSTREAM[name] for key in (facets.keys if parent == "facets" else [parent])]
            if name in DAILY:
                declared["partitions_def"] = daily
            if "partitions_def" in declared:
                declared["backfill_policy"] = dg.BackfillPolicy.single_run()
            if sql:
                declared["metadata"] = {
                    "sql": dg.MetadataValue.md(f"```sql\n{sql_models()[sql].sql}```"),
                    "reads": ", ".join(sorted(tables_behind(sql))),
                }
            assets.append(dg.asset(deps=deps, group_name=group, kinds={kind}, **declared)(function))

        return declare

    @asset("ingest", "python")
    def source_files(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """New and changed files, parsed and redacted into the inbox. Notes which days they touch."""
        return materialize(context, duckdb)

    @asset("ingest", "duckdb", sql="events")
    def raw_events(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """The day's inbox rows, appended to `events`. Moves `document_heads`."""
        return materialize(context, duckdb)

    @asset("ingest", "duckdb", sql="stg_message_chunks")
    def thread_chunks(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Windows of one thread, session or note. An appended message or edited paragraph changes one."""
        return materialize(context, duckdb)

    @asset("ingest", "duckdb", sql="stg_daily_chunks")
    def daily_chunks(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """One day across all channels."""
        return materialize(context, duckdb)

    @asset("retrieve", "duckdb", sql="stg_checkpoints")
    def checkpoints(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Assistant turn boundaries in agent sessions, with the files in context."""
        return materialize(context, duckdb)

    @asset("retrieve", "lancedb")
    def keyword_index(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Current events, documents and skills, searchable by keyword."""
        return materialize(context, duckdb)

    @asset("retrieve", "lancedb")
    def embeddings(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Vectors for the indexed text, newest first. No text is embedded twice."""
        return materialize(context, duckdb)

    @asset("journal", "markdown")
    def daily_summaries(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """What happened each day, as an unreviewed page under `journal/`."""
        return materialize(context, duckdb)

    @asset("journal", "markdown")
    def weekly_summaries(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """The page of the week that each day lies in."""
        return materialize(context, duckdb)

    @asset("review", "duckdb", sql="stg_claims")
    def memory_queue(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Facets merged into candidates, with the policy and earlier decisions applied."""
        return materialize(context, duckdb, may_approve=context.run.tags.get(MAY_APPROVE) != "no")

    @asset("review", "duckdb", sql="memories")
    def approved_memories(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """The gate: approved, current memories. `approval_sensor` requests it when decisions change."""
        with duckdb.store.read() as db:
            context.instance.add_dynamic_partitions("scope", published_scopes(db))
        return materialize(context, duckdb)

    @asset("publish", "markdown", partitions_def=scopes)
    def memory_files(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """One MEMORY.md for each scope, and the copies that connected agents load."""
        with duckdb.store.read() as db:
            published = published_scopes(db)
        wanted = [scope for scope in published if scope in context.partition_keys]
        return materialize(context, duckdb, scopes=wanted, whole=wanted == published)

    @asset("publish", "lancedb")
    def memory_index(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Approved memories for search, and facets for the owner who asks for that kind."""
        return materialize(context, duckdb)

    @asset("publish", "python")
    def mem0(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Approved, non-private memories, mirrored to Mem0 if it is configured."""
        return materialize(context, duckdb)

    @asset("publish", "python")
    def letta(context: AssetExecutionContext, duckdb: StoreResource) -> Result:
        """Approved, non-private memories of the chosen categories, mirrored to a Letta agent if one is configured."""
        return materialize(context, duckdb)

    return assets
