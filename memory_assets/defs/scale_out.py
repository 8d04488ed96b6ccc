"""Before a backfill's slow stages run, workers fill their caches. Celery is imported only if `[celery]` is set."""

from datetime import date

import dagster as dg

from memory_assets.defs.results import collect
from memory_assets.errors import InvalidInputError, UnavailableError
from memory_assets.reports import Report, progress
from memory_assets.scale_out.broker import Broker
from memory_assets.scale_out.shards import SHARDED, load_shards, plan_shards
from memory_assets.store import Store, dirty


def fill_cache(context: dg.OpExecutionContext, store: Store, asset: str, first: date, last: date) -> None:
    """Plan shards, have the workers compute them, and load the results. The stage does whatever they could not."""
    if asset not in SHARDED or (settings := store.settings.celery) is None:
        return
    with store.read() as db:
        days = [day for day in dirty.days(db, asset) if first <= day <= last]
    if not days:
        return
    # The lock keeps out the stage, which would pay for the same calls, and a purge, which the load would undo.
    with store.running(asset):
        counts = load_shards(store, asset, context.run.run_id)
        try:
            broker = Broker(store.home)
            if not broker.workers():
                raise UnavailableError(f"No worker is connected to {broker.address}.", "Run `memory workers`.")
            folder, tasks = plan_shards(store, asset, days, settings.shards)
            context.log.info(f"{asset}: {tasks} tasks for the workers")
            if tasks:
                from memory_assets.defs.shard_job import run_on_workers

                run_on_workers(store.home, context.instance, broker, folder, tasks)
        except (InvalidInputError, UnavailableError) as error:
            progress(f"{error.cause} Going on without workers", 0, 1)
            collect(context, "workers", Report(waiting=f"{error} This sync went on without them."))
        finally:
            counts += load_shards(store, asset, context.run.run_id)
    collect(context, asset, Report(counts=counts))
