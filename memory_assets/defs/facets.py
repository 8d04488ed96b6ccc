"""One asset for each analysis type, from one multi-asset, so that a model call can serve several types."""

import os
from collections.abc import Iterator, Sequence

import dagster as dg
from dagster import AssetExecutionContext

from memory_assets.defs.partitions import days_of
from memory_assets.defs.resources import StoreResource
from memory_assets.defs.results import collect, describe
from memory_assets.facets.stage import AnalysisType
from memory_assets.sync.stages import run_stage

APP_PORT = "MEMORY_APP_PORT"
"""How `memory up` tells its runs where to link to."""


def facet_assets(daily: dg.DailyPartitionsDefinition, types: Sequence[AnalysisType]) -> dg.AssetsDefinition:
    specs = {
        type_.name: dg.AssetSpec(
            ["facets", type_.name],
            deps=[f"{type_.chunk_kind}_chunks"],
            description=type_.description,
            group_name="extract",
            kinds={"duckdb"},
            partitions_def=daily,
            code_version=f"{type_.prompt_digest} {type_.model}",
            metadata={"prompt": type_.prompt, "model": type_.model},
        )
        for type_ in types
    }

    @dg.multi_asset(specs=list(specs.values()), can_subset=True, backfill_policy=dg.BackfillPolicy.single_run())
    def facets(context: AssetExecutionContext, duckdb: StoreResource) -> Iterator[dg.MaterializeResult[None]]:
        store, run_id = duckdb.store, context.run.run_id
        names = sorted(key.path[-1] for key in context.selected_asset_keys)
        whole = len(names) == len(specs)
        # The types in force may have changed since a running daemon loaded these definitions.
        wanted = None if whole else names
        report = run_stage(store, "facets", days_of(context), whole=whole, types=wanted, dagster_run_id=run_id)
        collect(context, "facets", report)
        port = os.environ.get(APP_PORT) or store.settings.server.port
        review = dg.MetadataValue.url(f"http://127.0.0.1:{port}/runs/{run_id}")
        shared = describe(store, "facets", report, {}) | {"candidates": review}
        for name in names:
            rows = {"rows (this run's days)": sum(report.parts.get(name, {}).values())}
            yield dg.MaterializeResult(asset_key=specs[name].key, metadata={**shared, **specs[name].metadata, **rows})

    return facets
