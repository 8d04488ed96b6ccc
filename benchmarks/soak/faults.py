"""Kill, interrupt or starve an operation, then compare what the next sync makes of it with an undisturbed run."""

import multiprocessing
import os
import random
import resource
import signal
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from benchmarks.soak.scenario import Scenario, as_a_command

OPERATIONS = ("sync", "publish", "purge", "migration")

# Children start with the slow imports behind them, so that a fault lands in the work itself.
os.environ["PYTHONWARNINGS"] = "ignore:lancedb fork support"  # The server forks before it has used LanceDB.
_CHILDREN = multiprocessing.get_context("forkserver")
_CHILDREN.set_forkserver_preload(["benchmarks.soak.faults", "memory_assets.defs.runner", "lancedb", "polars"])


class Soak:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._scenario = scenario
        self._random = random.Random(seed)
        self._undisturbed: dict[str, tuple[float, dict[str, Any]]] = {}
        in_a_child(scenario.prepare)

    def signal(self, operation: str, number: signal.Signals) -> str:
        """At a random moment of the operation. A run that gets to its end all the same does not count."""
        moment = self._baseline(operation)[0]
        while True:
            moment = self._random.uniform(0, moment)
            self._scenario.reset(operation)
            child = self._start(operation)
            child.join(moment)
            if child.is_alive():
                os.kill(child.pid, number)
                verdict = self._judge(operation, [child], f"{number.name} at {moment:.2f} s")
                if child.exitcode:
                    return verdict

    def full_disk(self, operation: str) -> str:
        """No file may grow past a random size, so writes fail part-way as they do on a full disk."""
        self._baseline(operation)
        self._scenario.reset(operation)
        size = (self._scenario.home / "memory.duckdb").stat().st_size
        limit = round(2_000 * (size / 1_000) ** self._random.random())
        child = self._start(operation, limit)
        verdict = self._judge(operation, [child], f"files limited to {limit:,} bytes")
        return verdict if child.exitcode else self.full_disk(operation)  # A limit that was never reached is no fault.

    def twice_at_once(self, operation: str) -> str:
        self._baseline(operation)
        self._scenario.reset(operation)
        children = [self._start(operation), self._start(operation)]
        verdict = self._judge(operation, children, "twice at once")
        if any(child.exitcode for child in children):
            raise AssertionError(f"One of two runs of {operation} failed.")
        return verdict

    def _baseline(self, operation: str) -> tuple[float, dict[str, Any]]:
        if operation not in self._undisturbed:
            self._scenario.reset(operation)
            child = self._start(operation)
            start = time.monotonic()
            child.join()
            took = time.monotonic() - start
            self._undisturbed[operation] = took, in_a_child(partial(self._scenario.recover, operation))
        return self._undisturbed[operation]

    def _start(self, operation: str, file_limit: int | None = None) -> Any:
        ready = _CHILDREN.Event()
        child = _CHILDREN.Process(target=_run, args=(getattr(self._scenario, operation), file_limit, ready))
        child.start()
        ready.wait(120)
        return child

    def _judge(self, operation: str, children: list[Any], fault: str) -> str:
        for child in children:
            child.join(300)
            if child.is_alive():
                child.kill()
                raise AssertionError(f"{operation}, {fault}: it hung.")
            if child.exitcode == 70:
                raise AssertionError(f"{operation}, {fault}: it ended in a traceback.")
        state, expected = in_a_child(partial(self._scenario.recover, operation)), self._baseline(operation)[1]
        if differing := {name: (state[name], rows) for name, rows in expected.items() if state[name] != rows}:
            raise AssertionError(f"{operation}, {fault}: {', '.join(differing)} differ.\n{str(differing)[:3000]}")
        return f"{operation}, {fault}, exit {children[0].exitcode}: same state"


def in_a_child(work: Callable[[], Any]) -> Any:
    """The home is swapped under it between rounds, so no process may keep it open."""
    with ProcessPoolExecutor(1, _CHILDREN) as pool:
        return pool.submit(work).result()


def _run(operation: Callable[[], None], file_limit: int | None, ready: Any) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if file_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    ready.set()
    as_a_command(operation)
