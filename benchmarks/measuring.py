"""Timing, and the line that each measure prints."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_assets import Memory


class Result(NamedTuple):
    measure: str
    figure: float
    target: float
    detail: str
    at_least: bool = False

    def __str__(self) -> str:
        met = self.figure >= self.target if self.at_least else self.figure <= self.target
        bound = f"{'at least' if self.at_least else 'at most'} {self.target:g}"
        return f"{'met ' if met else 'MISS'}  {self.measure}: {self.figure:.2f} ({bound}). {self.detail}"


class Process(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def print_results(measure: Callable[[Path, float], Iterable[Result]], folder: Path, scale: float) -> None:
    for result in measure(folder, scale):
        print(result, flush=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def p95(call: Callable[[str], object], queries: Sequence[str]) -> float:
    """In milliseconds, after a tenth of the queries has warmed the caches."""
    times = sorted([seconds(lambda query=query: call(query)) for query in queries][len(queries) // 10 :])
    return times[int(len(times) * 0.95)] * 1000


def python(*arguments: object) -> Process:
    """Run a fresh interpreter to its end."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed.")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Process(time.perf_counter() - start, peak, output)


def started_home(folder: Path, until: str) -> Memory:
    """A home that has synced one event, so that imports and Dagster's first start are behind it."""
    folder.mkdir(parents=True, exist_ok=True)
    first = folder / "first.jsonl"
    first.write_text('{"ts": "2016-01-01T00:00:00Z", "text": "the first event"}\n')
    memory = Memory(folder / "home", publish=False)
    memory.add("jsonl", first)
    memory.sync(until=until)
    return memory
