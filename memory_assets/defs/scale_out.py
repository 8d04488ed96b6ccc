"""Before a backfill's slow stages run, workers fill their caches. Celery is imported only if `[celery]` is set."""

import dagster as dg

from memory_assets.errors import InvalidInputError, UnavailableError
from memory_assets.reports import Report, progress
from memory_assets.scale_out.broker import Broker
from memory_assets.scale_out.shards import SHARDED, load_shards, plan_shards
from memory_assets.sync.graph import Stage, Work
from memory_assets.sync.plan import newest_range


def fill_cache(context: dg.OpExecutionContext, stage: Stage, work: Work) -> Report:
    """Plan shards, have the workers compute them, and load the results. The stage does whatever they could not."""
    store, asset, report = work.store, stage.name, Report()
    if asset not in SHARDED:
        return report
    # The lock keeps out the stage, which would pay for the same calls, and a purge, which the load would undo.
    with store.running(asset):
        # What workers finished for a sync that was killed is not paid for again.
        report.counts += load_shards(store, asset, work.run_id)
        if (settings := store.settings.celery) is None or newest_range(work.days):
            return report
        try:
            broker = Broker(store.home)
            if not broker.workers():
                raise UnavailableError(f"No worker is connected to {broker.address}.", "Run `memory workers`.")
            folder, tasks = plan_shards(store, asset, work.days, settings.shards)
            context.log.info(f"{asset}: {tasks} tasks for the workers")
            if tasks:
                from memory_assets.defs.shard_job import run_on_workers

                run_on_workers(store.home, context.instance, broker, folder, tasks)
        except (InvalidInputError, UnavailableError) as error:
            progress(f"{error.cause} Going on without workers", 0, 1)
            report.waiting = f"{error} This sync went on without them."
        finally:
            report.counts += load_shards(store, asset, work.run_id)
    return report
