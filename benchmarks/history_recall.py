"""How well search and checkpoints answer questions about a synced home.

    python benchmarks/history_recall.py [--misses] HOME QUESTIONS.jsonl [HOME QUESTIONS.jsonl]...

Each line is a `query` with one of these. Ids may be cut short.

    "answers": the events that answer it, any one of which will do; none if the history holds no answer
    "sessions": the sessions to take this task up from, any one of which will do
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import process_time
from typing import Any

from memory_assets import Memory


def verdicts(memory: Memory, asked: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    if "sessions" in asked:
        right = [found.session_id.startswith(tuple(asked["sessions"])) for found in memory.checkpoints(asked["query"])]
        yield from ((f"Right session in the first {k}", any(right[:k])) for k in (1, 3))
        return
    result = memory.search(asked["query"])
    if not asked["answers"]:
        yield "No answer, and a hint says so", bool(result.notice or not result.hits)
        return
    right = [hit.id.startswith(tuple(asked["answers"])) for hit in result.hits]
    yield from ((f"Answer in the first {k}", any(right[:k])) for k in (1, 3, 10))
    yield "An answer, and no hint against it", not result.notice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="Print each query that fails a measure.")
    arguments = parser.parse_args()
    measures: dict[str, list[bool]] = defaultdict(list)
    seconds: dict[bool, list[float]] = defaultdict(list)
    for home, file in zip(arguments.paths[::2], arguments.paths[1::2], strict=True):
        memory = Memory(home)
        for asked in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            began = process_time()
            found = dict(verdicts(memory, asked))
            seconds["sessions" in asked].append(process_time() - began)
            for name, passed in found.items():
                measures[name].append(passed)
            if arguments.misses and (failed := [name for name, passed in found.items() if not passed]):
                print(f"{failed[-1]}: {asked['query']}")
    print("| Measure | Queries |\n|---|---|")
    for name, passes in measures.items():
        print(f"| {name} | {sum(passes)} of {len(passes)} |")
    for is_checkpoint, times in seconds.items():
        name = "checkpoints" if is_checkpoint else "search"
        print(f"| Median CPU time of {name} | {sorted(times)[len(times) // 2] * 1000:.0f} ms |")


if __name__ == "__main__":
    main()
