"""What keeps a home current while the daemon runs."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import dagster as dg
from dagster import SensorEvaluationContext

from memory_assets.defs.jobs import PHASE_TAG, import_history, late_materialization, run_request
from memory_assets.defs.resources import StoreResource
from memory_assets.ingest.changes import find_changes
from memory_assets.store import Store, dirty
from memory_assets.store.locks import is_held
from memory_assets.sync.graph import PHASE, UPSTREAM
from memory_assets.sync.history import mark_reported, unreported
from memory_assets.sync.plan import Limits, Step, next_step
from memory_assets.sync.stages import notice_changes
from memory_assets.upkeep.purge import finish as finish_purge

RETRY_AFTER = timedelta(minutes=10)
BEHIND_THE_GATE = frozenset(PHASE["publish"].assets)
SENSOR_TAG = "dagster/sensor_name"
_ON = dg.DefaultSensorStatus.RUNNING

Answer = dg.RunRequest | dg.SkipReason


def build_sensors(
    jobs: Sequence[Any], assets: Sequence[dg.AssetsDefinition], daily: dg.DailyPartitionsDefinition
) -> list[dg.SensorDefinition]:
    def request_next(context: SensorEvaluationContext, store: Store, names: frozenset[str]) -> Answer:
        step = next_step(store, datetime.now(UTC) - RETRY_AFTER, Limits(names))
        if step is None:
            return dg.SkipReason("Up to date.")
        if reason := _reason_to_wait(context.instance, store, step):
            return dg.SkipReason(reason)
        if step.first and step.first < daily.start.date():
            step = replace(step, is_import=True)  # Those partitions appear when the definitions are reloaded.
        return run_request(step, assets, store, context.instance)

    @dg.sensor(jobs=[*jobs, import_history], minimum_interval_seconds=5, default_status=_ON)
    def source_sensor(context: SensorEvaluationContext, duckdb: StoreResource) -> Answer:
        """Reads changed files, then runs only the days and assets that they left dirty, one phase a tick."""
        store = duckdb.store
        if is_held(store.home.locks / "sync.lock"):
            return dg.SkipReason("`memory sync` is running.")
        finish_purge(store)
        notice_changes(store)
        before_the_gate = frozenset(UPSTREAM) - BEHIND_THE_GATE
        # Finish with what was read before reading more, or a transcript that keeps growing would starve the queue.
        step = next_step(store, datetime.now(UTC) - RETRY_AFTER, Limits(before_the_gate))
        if (step is None or step.phase.name == "vectors") and find_changes(store):
            with store.write() as db:
                dirty.mark(db, "source_files")
        return request_next(context, store, before_the_gate)

    publish_job = next(job for job in jobs if job.name == "publish_job")

    @dg.sensor(job=publish_job, minimum_interval_seconds=3, default_status=_ON)
    def approval_sensor(context: SensorEvaluationContext, duckdb: StoreResource) -> Answer:
        """The gate's trigger: publishes when decisions have changed."""
        return request_next(context, duckdb.store, BEHIND_THE_GATE)

    @dg.sensor(minimum_interval_seconds=10, default_status=_ON)
    def history_sensor(duckdb: StoreResource) -> dg.SensorResult | dg.SkipReason:
        """Tells Dagster, a batch a tick, about the days that a long import has already stored."""
        store = duckdb.store
        if not (rows := unreported(store, 200)):
            return dg.SkipReason("Every day is reported.")
        mark_reported(store, rows)
        return dg.SensorResult(asset_events=[late_materialization(row) for row in rows])

    return [source_sensor, approval_sensor, history_sensor]


def _reason_to_wait(instance: dg.DagsterInstance, store: Store, step: Step) -> str | None:
    if any(is_held(store.home.locks / f"asset-{asset}.lock") for asset in step.assets):
        return "One of its assets is being materialized."
    for record in instance.get_run_records(dg.RunsFilter(tags={PHASE_TAG: step.phase.name}), limit=1):
        recent = time.time() - record.update_timestamp.timestamp() < RETRY_AFTER.total_seconds()
        if SENSOR_TAG not in record.dagster_run.tags:
            continue  # A command's run may have been killed, and would then look as if it were still going.
        if recent and not record.dagster_run.is_finished:
            return f"Run {record.dagster_run.run_id} is still going."
        if recent and record.dagster_run.status == dg.DagsterRunStatus.FAILURE:
            return f"Run {record.dagster_run.run_id} failed; the next try is within ten minutes."
    return None
