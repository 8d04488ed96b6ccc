"""Measure the prompt that words and judges cards, with any model and no key.

    python -m benchmarks.replay record HOME requests.jsonl
    python -m benchmarks.replay replay HOME replies.jsonl > cards.jsonl

HOME has been synced without an LLM, and is left as it is. A line of `requests.jsonl` has `system` and `user` messages
and the `schema` of the answer. A line of `replies.jsonl` is one such answer. Both go through a loopback server and the
real client, so the product checks a replayed answer like any other. `replay` prints the cards that are then offered.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from memory_assets import Memory, QueueFilter
from tests.llm_server import LlmServer, Recorded


def judged(home: Path, answer: Callable[[Recorded], dict[str, Any]]) -> tuple[list[Recorded], list[str]]:
    """The requests that a sync of a copy of the home makes, and the offered cards as JSON."""
    with tempfile.TemporaryDirectory() as scratch, LlmServer(answer) as server:
        copy = Path(shutil.copytree(home, Path(scratch) / "home"))
        server.configure(copy, read_locally=True)
        memory = Memory(copy, publish=False)
        memory.sync(until="memory_queue")
        appraised = memory.sql("select count(*) as cards from appraisals")[0]["cards"]
        print(f"{len(server.requests)} calls; {appraised} answers passed the checks.", file=sys.stderr)
        return server.requests, [card.model_dump_json() for card in memory.queue(QueueFilter(offered=True))]


def record(home: Path, file: Path) -> None:
    requests, _ = judged(home, lambda _: {"cards": []})
    lines = (json.dumps({"system": each.system, "user": each.user, "schema": each.schema}) for each in requests)
    file.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def replay(home: Path, file: Path) -> None:
    replies = (json.loads(line) for line in file.read_text("utf-8").split("\n") if line.strip())
    answers = {card["id"]: card for reply in replies for card in reply["cards"]}

    def answer(request: Recorded) -> dict[str, Any]:
        asked = (json.loads(line)["id"] for line in request.user.split("\n"))
        return {"cards": [answers[id_] for id_ in asked if id_ in answers]}

    print(*judged(home, answer)[1], sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("record", "replay"))
    parser.add_argument("home", type=Path)
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    (record if options.action == "record" else replay)(options.home, options.file)
