"""workers."""

import time
from typing import Annotated

import typer

from memory_assets.cli.context import wants_json
from memory_assets.cli.output import plural, print_json, say, warn
from memory_assets.cli.servers import stop_signals
from memory_assets.errors import UnavailableError

commands = typer.Typer()

_POLL_SECONDS = 0.2


@commands.command(rich_help_panel="Upkeep")
def workers(
    context: typer.Context,
    count: Annotated[int, typer.Option(min=1, max=256, help="How many worker processes to run here.")] = 2,
) -> None:
    """Run workers that share the extraction and embedding of a backfill. Needs the celery extra."""
    from memory_assets.config import Home
    from memory_assets.scale_out.broker import Broker
    from memory_assets.scale_out.workers import workers_running

    home = Home.locate(context.obj.home)
    broker = Broker(home)
    if not broker.has_password:
        warn("Warning: celery.broker has no password, so whoever can reach it can run code as you.")
    with stop_signals() as stopping, broker.running() as started, workers_running(home, broker, count) as processes:
        running, announced = dict(processes), False
        while not stopping():
            for name in [name for name, process in running.items() if process.poll() is not None]:
                warn(f"Worker {name} exited with status {running.pop(name).returncode}.")
                broker.forget(name)
            if not running:
                raise UnavailableError("Every worker has exited.", "Run `memory workers` again.")
            if not announced and (announced := running.keys() <= broker.workers()):
                _announce(context, broker.address, started, [process.pid for process in running.values()])
            time.sleep(_POLL_SECONDS)
        warn("Finishing the calls under way and stopping…")


def _announce(context: typer.Context, address: str, started: bool, pids: list[int]) -> None:
    if wants_json(context):
        print_json([{"broker": address, "started_redis": started, "pids": pids}])
        return
    say(f"{plural(len(pids), 'worker')} ready on {'a new' if started else 'the'} Redis at {address}.")
    say(("Run `memory sync` in another terminal. Ctrl-C stops.", "dim"))
