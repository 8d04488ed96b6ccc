"""python -m benchmarks [MEASURE…] [--scale 0.1] [--keep FOLDER]"""

import argparse
import os
import platform
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import commands, ingesting, lessons, scaling, vectors
from benchmarks.measuring import print_results

MEASURES = {
    measure.__name__: measure
    for measure in (
        *(commands.commands, commands.long_queue),
        *(ingesting.transcripts, ingesting.keywords, ingesting.idle, ingesting.streaming),
        lessons.lessons,
        *(vectors.embedding, vectors.search, scaling.bookkeeping, scaling.ten_times),
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure each ratio side by side.")
parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"Of {', '.join(MEASURES)}. Default: all.")
parser.add_argument("--scale", type=float, default=1, help="Shrink every size, for a quick look.")
parser.add_argument("--keep", type=Path, help="Work in this folder and leave it, for profiling.")
options = parser.parse_args()
if unknown := set(options.measures) - MEASURES.keys():
    parser.error(f"no such measure: {', '.join(unknown)}")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
for name in options.measures or MEASURES:
    # A process for each, since on Linux a child's peak memory starts from its parent's.
    with (
        tempfile.TemporaryDirectory(prefix="memory-bench-") as scratch,
        ProcessPoolExecutor(1, get_context("spawn")) as process,
    ):
        folder = (options.keep or Path(scratch)) / name
        folder.mkdir(parents=True)
        process.submit(print_results, MEASURES[name], folder, options.scale).result()
