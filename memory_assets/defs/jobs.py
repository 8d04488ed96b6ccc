"""A job for each phase, one for a long history, and the run request for a step of the plan."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import dagster as dg
from dagster import OpExecutionContext

from memory_assets.defs.partitions import RANGE_END, RANGE_START
from memory_assets.defs.resources import StoreResource
from memory_assets.defs.results import collect
from memory_assets.defs.scale_out import fill_cache
from memory_assets.review.scopes import published_scopes
from memory_assets.store import Row, Store
from memory_assets.sync.graph import PHASES
from memory_assets.sync.history import import_days
from memory_assets.sync.plan import Step

PHASE_TAG = "memory/phase"


class ImportConfig(dg.Config):
    assets: list[str]
    first: str
    last: str


@dg.op
def import_dirty_days(context: OpExecutionContext, config: ImportConfig, duckdb: StoreResource) -> None:
    first, last = date.fromisoformat(config.first), date.fromisoformat(config.last)
    store = duckdb.store
    for asset in config.assets:
        fill_cache(context, store, asset, first, last)
        for _, report in import_days(store, [asset], first, last, context.run.run_id):
            context.log.info(f"{asset}: {len(report.rows)} days, {dict(report.counts)}")
            collect(context, asset, report)


@dg.job
def import_history() -> None:
    """Runs the daily stages over many days at once. `history_sensor` then reports the non-empty days."""
    import_dirty_days()


def phase_jobs(assets: Sequence[dg.AssetsDefinition]) -> list[Any]:
    return [dg.define_asset_job(f"{phase.name}_job", _keys(assets, phase.assets)) for phase in PHASES]


def run_request(
    step: Step, assets: Sequence[dg.AssetsDefinition], store: Store, instance: dg.DagsterInstance
) -> dg.RunRequest:
    tags = {PHASE_TAG: step.phase.name}
    if step.is_import:
        config = ImportConfig(assets=list(step.assets), first=str(step.first), last=str(step.last))
        return dg.RunRequest(
            job_name="import_history", run_config=dg.RunConfig({"import_dirty_days": config}), tags=tags
        )
    if step.first:
        tags |= {RANGE_START: str(step.first), RANGE_END: str(step.last)}
    elif step.phase.name == "publish":
        with store.read() as db:
            instance.add_dynamic_partitions("scope", published_scopes(db))
        scopes = instance.get_dynamic_partitions("scope")
        tags |= {RANGE_START: scopes[0], RANGE_END: scopes[-1]}
    return dg.RunRequest(job_name=f"{step.phase.name}_job", asset_selection=_keys(assets, step.assets), tags=tags)


def late_materialization(row: Row) -> dg.AssetMaterialization:
    """The event for a day that an import has already stored."""
    metadata = {"dagster/partition_row_count": row["row_count"]}
    return dg.AssetMaterialization(row["asset"].split("/"), partition=str(row["day"]), metadata=metadata)


def _keys(assets: Sequence[dg.AssetsDefinition], names: Sequence[str]) -> list[dg.AssetKey]:
    return [key for asset in assets for key in asset.keys if key.path[0] in names]
