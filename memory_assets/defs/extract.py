"""From chunks to claims."""

from collections.abc import Sequence

import dagster as dg

from memory_assets.defs.declarations import checks, lineage, stage, table
from memory_assets.defs.ingest import daily_chunks, raw_events, thread_chunks
from memory_assets.defs.partitions import DAYS, ONE_RUN
from memory_assets.facets.analysis_types import AnalysisType
from memory_assets.facets.stage import extract_facets
from memory_assets.reports import Report
from memory_assets.sync.graph import Work


def facet_assets(types: Sequence[AnalysisType]) -> dg.AssetsDefinition:
    """One asset for each of the home's analysis types, from one multi-asset, so that a model call can serve several."""
    text = [(raw_events.key, "text")]
    specs = [
        dg.AssetSpec(
            ["facets", type_.name],
            deps=[thread_chunks if type_.chunk_kind == "thread" else daily_chunks, raw_events],
            description=type_.description,
            partitions_def=DAYS,
            group_name="extract",
            kinds={"duckdb"},
            code_version=f"{type_.prompt_digest} {type_.model}",
            metadata={"prompt": type_.prompt, "model": type_.model}
            | table("facets")
            | lineage(event_id=[(raw_events.key, "id")], quote=text, memory_entry=text),
        )
        for type_ in types
    ]

    @dg.multi_asset(
        specs=specs,
        can_subset=True,
        backfill_policy=ONE_RUN,
        check_specs=[check for spec in specs for check in checks("facets", spec.key)],
    )
    @stage
    def facets(work: Work) -> Report:
        """Claims found in the day's chunks, each with a verbatim quote."""
        return extract_facets(work.store, work.days, work.parts, work.run_id)

    return facets
