"""How soon `memory mcp` answers `tools/list`, against a bare import of the MCP package.

    python -m benchmarks.mcp_start [--runs N]

The two take turns, each timed from the start of its process to its last line of output. The target is 1.25 times.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from statistics import median

_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
_OPENING = (
    {"id": 1, "method": "initialize", "params": _CLIENT},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def seconds_until(words: str, *arguments: str) -> float:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as run:
        run.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in _OPENING)
        run.stdin.flush()
        if not any(words in line for line in run.stdout):
            raise SystemExit(f"{arguments} never printed {words!r}.")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as home:
        rounds = [
            (
                seconds_until("propose_memory", "-P", "-m", "memory_assets", "--home", home, "mcp"),
                seconds_until("imported", "-c", "import mcp; print('imported', flush=True)"),
            )
            for _ in range(runs)
        ]
    ours, bare = map(median, zip(*rounds, strict=True))
    print(f"tools/list: {ours:.2f} s; import mcp: {bare:.2f} s; {ours / bare:.2f} times, median of {runs}")


if __name__ == "__main__":
    main()
