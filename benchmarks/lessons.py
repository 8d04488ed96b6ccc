"""What lessons add to a first sync, and what they cost when one more session arrives.

It uses the real histories in `../shared/histories`, one folder each, and generates one where they are absent.
"""

import json
import math
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.history import START, prompt, prose, words
from benchmarks.measuring import Result, python
from memory_assets import Memory
from memory_assets.reports import Report
from memory_assets.store import Store

HISTORIES = Path(__file__).parents[2] / "shared" / "histories"
_HABITS = ("is there a test for this?", "add a test for it", "open it as a draft PR", "update the changelog too")


def lessons(folder: Path, scale: float) -> Iterator[Result]:
    real = sorted(path for path in HISTORIES.glob("*") if path.is_dir())
    histories = real[: math.ceil(len(real) * scale)] or [_generated(folder / "generated", max(int(120 * scale), 12))]
    without, with_them, first, later = zip(
        *(_measure(each, folder / each.name / "work") for each in histories), strict=True
    )
    data = f"{len(histories)} real histories" if real else "A generated history"
    worst = max(a / b for a, b in zip(with_them, without, strict=True))
    yield Result(
        "A first sync until memory_queue, with lessons against without",
        sum(with_them) / sum(without),
        2,
        f"{data}: {sum(with_them):.1f} s and {sum(without):.1f} s; {worst:.2f} for the worst.",
    )
    yield Result(
        "Mining lessons for one new session, against mining the whole history",
        sum(later) / sum(first),
        0.25,
        f"{sum(later) / len(later):.2f} s and {sum(first) / len(first):.2f} s on average, each in a new process.",
    )


def _measure(history: Path, folder: Path) -> tuple[float, float, float, float]:
    """In seconds: a first sync without and with lessons, and the mining at first and for one more session."""
    *sessions, held_back = sorted(history.rglob("*.jsonl"))

    def deliver(file: Path) -> None:
        target = folder / "source" / file.relative_to(history)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)

    for file in sessions:
        deliver(file)
    for name in ("without", "with"):
        Memory(folder / name).add("claude-code", folder / "source")
    without, first = (python("-m", __name__, folder / name) for name in ("without", "with"))
    deliver(held_back)
    later = python("-m", __name__, folder / "with")
    return without.seconds, first.seconds, float(first.output), float(later.output)


def _generated(folder: Path, sessions: int) -> Path:
    rng = random.Random(6)
    (folder / "projects" / "kiln").mkdir(parents=True)
    for number in range(sessions):
        turns: list[tuple[str, object]] = []
        for _ in range(7):
            turns.append(("user", rng.choice(_HABITS) if rng.random() < 0.1 else f"{prompt(rng)} {prose(rng, 1)}"))
            for command in ("make test", f"grep -rn {words(rng, 1)} src", f"kiln log --{rng.choice(('all', 'stat'))}"):
                call, failed = f"toolu_{number}_{len(turns)}", command.endswith("--stat")
                output = "Exit code 2\nunknown flag: --stat" if failed else prose(rng, 2)
                turns.append(
                    ("assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}])
                )
                turns.append(
                    ("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])
                )
            turns.append(("assistant", [{"type": "text", "text": prose(rng, 3)}]))
        records = (
            {"type": role, "uuid": f"{number}-{position}", "sessionId": f"s{number}", "cwd": "/code/kiln"}
            | {"timestamp": (START + timedelta(hours=7 * number, seconds=position)).isoformat()}
            | {"message": {"role": role, "content": content, "id": f"msg_{number}_{position}"}}
            for position, (role, content) in enumerate(turns)
        )
        (folder / "projects" / "kiln" / f"s{number}.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
    return folder


def _sync(home: Path) -> float:
    """The seconds spent on mining. A home called `without` mines nothing."""
    from memory_assets.defs import lessons as assets

    spent = []

    def timed(mine: Callable[[Store], Report]) -> Callable[[Store], Report]:
        def run(store: Store) -> Report:
            start = time.perf_counter()
            report = Report() if home.name == "without" else mine(store)
            spent.append(time.perf_counter() - start)
            return report

        return run

    for name in ("mine_habits", "mine_pitfalls", "mine_commands"):
        setattr(assets, name, timed(getattr(assets, name)))
    Memory(home, publish=False).sync(until="memory_queue")
    return sum(spent)


if __name__ == "__main__":
    print(_sync(Path(sys.argv[1])))
