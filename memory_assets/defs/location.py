"""Assets, checks, jobs, sensors and the resource, put together for one home."""

import dagster as dg

from memory_assets.defs.assets import Shape, all_assets
from memory_assets.defs.jobs import ASSET_JOBS, history_job, sync_job
from memory_assets.defs.reloads import reload_check
from memory_assets.defs.resources import StoreResource
from memory_assets.defs.sensors import build_sensors
from memory_assets.store import Store


def build_definitions(store: Store) -> dg.Definitions:
    shape = Shape.of(store)
    return dg.Definitions(
        assets=all_assets(shape),
        asset_checks=[reload_check(shape)],
        jobs=[*ASSET_JOBS, sync_job, history_job],
        sensors=build_sensors(shape),
        resources={"duckdb": StoreResource.of(store), "io_manager": dg.mem_io_manager},
        executor=dg.in_process_executor,
    )
