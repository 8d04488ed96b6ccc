"""Jobs run in this process against the home's own Dagster instance, so that its UI shows them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from sqlalchemy.exc import DatabaseError

from memory_assets.defs.jobs import SyncConfig, history_job, sync_job
from memory_assets.defs.resources import StoreResource
from memory_assets.errors import StoreError
from memory_assets.reports import Report
from memory_assets.store import Store
from memory_assets.sync.plan import Limits

_QUIET = {"console": {"config": {"log_level": "CRITICAL"}}}


@contextmanager
def open_instance(store: Store) -> Iterator[dg.DagsterInstance]:
    folder = store.home.dagster
    try:
        # Two processes that both make Dagster's databases trip over each other's tables.
        with store.lock("dagster"):
            store.home.prepare_dagster()
            instance = dg.DagsterInstance.from_config(str(folder))
        with instance:
            yield instance
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise StoreError(
            f"Dagster's run history in {folder} cannot be used ({type(error).__name__}).",
            "Check that the disk has room. If it has, delete that folder: it holds no memory or decision.",
        ) from error


def run_sync(store: Store, limits: Limits, *, may_approve: bool = True) -> list[tuple[str, Report]]:
    """Run what is due and return the stages' reports. A stage's error is raised as it is."""
    config = {"run_what_is_due": SyncConfig.within(limits, may_approve=may_approve)}
    reports: list[tuple[str, Report]] = _execute(store, sync_job, config).output_for_node("run_what_is_due")
    return reports


def report_history(store: Store) -> None:
    _execute(store, history_job, {})


def _execute(store: Store, job: dg.JobDefinition, ops: dict[str, SyncConfig]) -> dg.ExecuteInProcessResult:
    with open_instance(store) as instance:
        try:
            config = dg.RunConfig(ops, loggers=_QUIET)
            return job.execute_in_process(config, instance, resources={"duckdb": StoreResource.of(store)})
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
