"""The Dagster definitions of one home. Nothing outside this package imports Dagster."""

import warnings

import dagster as dg

from memory_assets.defs.assets import all_assets
from memory_assets.defs.checks import sql_checks
from memory_assets.defs.jobs import import_history, phase_jobs
from memory_assets.defs.partitions import daily_partitions
from memory_assets.defs.resources import StoreResource
from memory_assets.defs.sensors import build_sensors
from memory_assets.facets.stage import analysis_types
from memory_assets.store import Store

# Single-run backfills are marked beta, and Dagster's own sensor decorator passes the beta parameter `owners`.
warnings.filterwarnings("ignore", "Parameter `(backfill_policy|owners)`", dg.BetaWarning)


def build_definitions(store: Store) -> dg.Definitions:
    """The first partition and the analysis types come from the home, so the definitions are built for one."""
    daily = daily_partitions(store)
    assets = all_assets(daily, analysis_types(store))
    jobs = phase_jobs(assets)
    return dg.Definitions(
        assets=assets,
        asset_checks=sql_checks(),
        jobs=[*jobs, import_history],
        sensors=build_sensors(jobs, assets, daily),
        resources={"duckdb": StoreResource(database=str(store.home.database))},
        executor=dg.in_process_executor,
    )
