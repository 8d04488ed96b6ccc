"""What becomes of a second statement once a first is a memory, on pairs that the pair model never saw.

    python -m benchmarks.pairs [FILE]

A line of the file is a label (`same`, `replaces` or `different`), the first statement and the second, between tabs.
It uses the product's own neighbours and verdicts, without a home for each pair.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from memory_assets.config import Home
from memory_assets.review.pairs.neighbours import Neighbours
from memory_assets.review.pairs.verdicts import judge
from memory_assets.store import Store

HELD_OUT = Path(__file__).parent.parent / "data" / "pairs" / "held-out.tsv"
OUTCOMES = ("folded", "replaces", "related", "new")


def outcomes(pairs: list[list[str]], store: Store) -> list[str]:
    neighbours = Neighbours(store, [text for _, *texts in pairs for text in texts])
    found = []
    for (_, first, second), (place, close, _) in zip(
        pairs, neighbours.close_to(range(0, 2 * len(pairs), 2)), strict=True
    ):
        verdict = judge(first, second).verdict if place + 1 in close else None
        found.append({None: "new", "same": "folded", "replaces": "replaces"}.get(verdict, "related"))
    return found


def main() -> None:
    file = Path(sys.argv[1]) if len(sys.argv) > 1 else HELD_OUT
    pairs = [line.split("\t") for line in file.read_text("utf-8").splitlines()]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home:
        for (label, *_), outcome in zip(pairs, outcomes(pairs, Store(Home(Path(home)))), strict=True):
            counts[label][outcome] += 1
    print(f"{'':10}" + "".join(f"{name:>10}" for name in ("pairs", *OUTCOMES)))
    for label, found in counts.items():
        print(f"{label:10}{found.total():10}" + "".join(f"{found[outcome]:10}" for outcome in OUTCOMES))


if __name__ == "__main__":
    main()
