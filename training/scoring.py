"""Scores the extractor: `python -m training.scoring [--transcripts FOLDER --authors NAME...] [SET.jsonl...]`.

A row of a set is `{"source": CHANNEL, "text": ..., "memories": [{"quote": ..., "type": ..., "maybe": false}]}`.
"""

import argparse
import json
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from memory_assets.extraction.local.engine import LocalEngine
from memory_assets.extraction.models import Claim, Conversation, Message
from memory_assets.sources.reading.spans import prose_spans
from training.prompts import Label, Prompt, read_prompts

BANDS = (0.0, 0.3, 0.5, 0.7, 0.9, 1.0)


class Outcome(NamedTuple):
    claim: Claim
    label: Label | None
    """None for junk."""

    @property
    def is_worth_keeping(self) -> bool:
        return self.label is not None and self.label.is_worth_keeping


def read_set(path: Path) -> list[Prompt]:
    prompts = []
    for row in map(json.loads, filter(None, path.read_text("utf-8").split("\n"))):
        text, channel = row["text"], row["source"]
        message = Message(id="row", role="owner", text=text, spans=prose_spans(text, guess_pastes=channel != "note"))
        labels = [
            Label(start := text.find(each["quote"]), start + len(each["quote"]), each["type"], each["maybe"])
            for each in row["memories"]
        ]
        conversation = Conversation(id="row", messages=(message,), channel=channel)
        prompts.append(Prompt(row.get("origin", ""), conversation, labels, len(text)))
    return prompts


def outcomes(prompts: list[Prompt], engine: LocalEngine) -> list[Outcome]:
    return [outcome for prompt in prompts for outcome in _judge(prompt, engine)]


def figures(prompts: list[Prompt], judged: list[Outcome]) -> dict[str, float]:
    """A claim on a borderline label is neither right nor junk."""
    right = sum(label is not None and not label.maybe for _, label in judged)
    junk = sum(label is None for _, label in judged)
    wanted = sum(not label.maybe for prompt in prompts for label in prompt.labels)
    return {
        "precision": right / max(right + junk, 1),
        "recall": right / max(wanted, 1),
        "F1": 2 * right / max(right + junk + wanted, 1),
        "junk per 100": 100 * junk / len(prompts),
    }


def lower_bound(right: int, total: int, z: float = 1.96) -> float:
    """The lower end of Wilson's 95 % interval for a share."""
    if not total:
        return 0.0
    return (right + z * z / 2 - z * math.sqrt(right * (total - right) / total + z * z / 4)) / (total + z * z)


def _judge(prompt: Prompt, engine: LocalEngine) -> Iterator[Outcome]:
    """A sure label credits one claim, the most confident."""
    labels = sorted(prompt.labels, key=lambda label: label.maybe)
    for claim in sorted(engine.find(prompt.conversation), key=lambda claim: -claim.confidence):
        start = prompt.message.text.find(claim.quote)
        label = next((label for label in labels if label.matches(start, start + len(claim.quote))), None)
        if label and not label.maybe:
            labels.remove(label)
        if start < prompt.read:
            yield Outcome(claim, label)


def _report(name: str, prompts: list[Prompt]) -> None:
    judged = outcomes(prompts, LocalEngine())
    print(f"{name}: {len(prompts)} messages", *(f"{k} {v:.2f}" for k, v in figures(prompts, judged).items()), sep=", ")
    for low, high in pairwise(BANDS):
        band = [outcome.is_worth_keeping for outcome in judged if low <= outcome.claim.confidence < high]
        print(f"  {low} to {high}: {sum(band)} of {len(band)}, at least {lower_bound(sum(band), len(band)):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--transcripts", type=Path)
    parser.add_argument("--authors", nargs="+")
    arguments = parser.parse_args()
    if arguments.transcripts:
        _report("prompts", read_prompts(arguments.transcripts, arguments.authors))
    for path in arguments.sets:
        _report(path.name, read_set(path))


if __name__ == "__main__":
    main()
