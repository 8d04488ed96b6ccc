"""Steps of the plan as in-process runs against the home's own Dagster instance, so that its UI shows them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from memory_assets.config import Home
from memory_assets.defs import build_definitions
from memory_assets.defs.assets import MAY_APPROVE
from memory_assets.defs.jobs import late_materialization, run_request
from memory_assets.defs.results import collecting
from memory_assets.errors import StoreError
from memory_assets.pipeline.history import mark_reported, unreported
from memory_assets.pipeline.plan import Step
from memory_assets.pipeline.shards import SHARDED, load_shards
from memory_assets.stages.report import Report, progress
from memory_assets.store import Store
from memory_assets.store.files import write_atomically

_INSTANCE_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator
"""
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def open_instance(store: Store) -> Iterator[dg.DagsterInstance]:
    # Two processes that both make Dagster's databases trip over each other's tables.
    with store.lock("dagster"):
        prepare_instance(store.home)
        instance = dg.DagsterInstance.from_config(str(store.home.dagster))
    with instance:
        yield instance


def prepare_instance(home: Home) -> None:
    if not (home.dagster / "dagster.yaml").exists():
        write_atomically(home.dagster / "dagster.yaml", _INSTANCE_SETTINGS)


def run_step(store: Store, step: Step, *, may_approve: bool = True) -> list[tuple[str, Report]]:
    """Run one step and return its stages' reports. A stage's error is raised as it is."""
    # What workers finished for a sync that was killed is not paid for again.
    loaded = [(asset, Report(counts=load_shards(store, asset))) for asset in step.assets if asset in SHARDED]
    definitions = build_definitions(store)
    assets = [asset for asset in definitions.assets or () if isinstance(asset, dg.AssetsDefinition)]
    with open_instance(store) as instance, collecting() as reports:
        request = run_request(step, assets, store, instance)
        try:
            definitions.resolve_job_def(str(request.job_name)).execute_in_process(
                run_config={**request.run_config, **_QUIET},
                instance=instance,
                asset_selection=request.asset_selection,
                tags={**request.tags, **({} if may_approve else {MAY_APPROVE: "no"})},
            )
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except dg.DagsterError as error:
            if type(error).__name__ != "DagsterAssetCheckFailedError":
                raise
            raise StoreError(f"{error}. Nothing more was published.", "Run `memory doctor`.") from error
    return [(asset, report) for asset, report in loaded if report.counts] + reports


def report_history(store: Store, seconds: float | None) -> None:
    """Tell Dagster about imported days, newest first, for this long or until none is left."""
    deadline = None if seconds is None else time.monotonic() + seconds
    with store.read() as db:
        total, done = db.value("select count(*) from unreported"), 0
    with open_instance(store) as instance:
        while (deadline is None or time.monotonic() < deadline) and (rows := unreported(store, 50 if seconds else 500)):
            for row in rows:
                instance.report_runless_asset_event(late_materialization(row))
            mark_reported(store, rows)
            progress("Reporting days to Dagster", done := done + len(rows), total)
