"""Steps of the plan as in-process runs against the home's own Dagster instance, so that its UI shows them."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import dagster as dg
from sqlalchemy.exc import DatabaseError

from memory_assets.defs import build_definitions
from memory_assets.defs.assets import MAY_APPROVE
from memory_assets.defs.jobs import late_materialization, run_request
from memory_assets.defs.results import collecting
from memory_assets.errors import StoreError
from memory_assets.reports import Report, progress
from memory_assets.scale_out.shards import SHARDED, load_shards
from memory_assets.store import Store
from memory_assets.store.files import write_atomically
from memory_assets.sync.history import mark_reported, unreported
from memory_assets.sync.plan import Step

_INSTANCE_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
run_queue:
  dequeue_interval_seconds: 1
"""
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def open_instance(store: Store) -> Iterator[dg.DagsterInstance]:
    folder = store.home.dagster
    try:
        # Two processes that both make Dagster's databases trip over each other's tables.
        with store.lock("dagster"):
            if not (folder / "dagster.yaml").exists():
                write_atomically(folder / "dagster.yaml", _INSTANCE_SETTINGS)
            instance = dg.DagsterInstance.from_config(str(folder))
        with instance:
            yield instance
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise StoreError(
            f"Dagster's run history in {folder} cannot be used ({type(error).__name__}).",
            "Check that the disk has room. If it has, delete that folder: it holds no memory or decision.",
        ) from error


def run_steps(store: Store, steps: Iterable[Step], *, may_approve: bool = True) -> list[tuple[str, Report]]:
    """Run each step and return the stages' reports. A stage's error is raised as it is."""
    with open_instance(store) as instance, collecting() as reports:
        for step in steps:
            progress(f"Running {step.phase.name}", 0, 0)
            # What workers finished for a sync that was killed is not paid for again.
            loaded = {asset: load_shards(store, asset) for asset in step.assets if asset in SHARDED}
            reports += [(asset, Report(counts=counts)) for asset, counts in loaded.items() if counts]
            _execute(store, step, instance, {} if may_approve else {MAY_APPROVE: "no"})
    return reports


def _execute(store: Store, step: Step, instance: dg.DagsterInstance, tags: dict[str, str]) -> None:
    definitions = build_definitions(store)  # Afresh, since a scan can move the first partition.
    assets = [asset for asset in definitions.assets or () if isinstance(asset, dg.AssetsDefinition)]
    request = run_request(step, assets, store, instance)
    try:
        definitions.resolve_job_def(str(request.job_name)).execute_in_process(
            run_config={**request.run_config, **_QUIET},
            instance=instance,
            asset_selection=request.asset_selection,
            tags={**request.tags, **tags},
        )
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except dg.DagsterError as error:
        if type(error).__name__ != "DagsterAssetCheckFailedError":  # Dagster does not export this class.
            raise
        raise StoreError(f"{error}. Nothing more was published.", "Run `memory doctor`.") from error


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
