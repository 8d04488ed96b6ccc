"""How often claims are right at each confidence: `python -m training.calibration LABELLED.jsonl...`.

A row is `{"source": CHANNEL, "text": ..., "memories": [{"quote": ..., "maybe": false}]}`.
"""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from memory_assets.extraction.local import LocalEngine
from memory_assets.extraction.models import Conversation, Message
from memory_assets.sources.reading.spans import prose_spans

BANDS = ((0.5, 0.7), (0.7, 0.9), (0.9, 1.0))


def outcomes(paths: Iterable[Path]) -> list[tuple[float, bool]]:
    """The confidence of each claim, and whether it is right. Claims on borderline labels are left out."""
    lines = [line for path in paths for line in path.read_text("utf-8").split("\n") if line]
    return [outcome for line in lines for outcome in _judge(json.loads(line))]


def lower_bound(right: int, total: int, z: float = 1.96) -> float:
    """The lower end of Wilson's 95 % interval for a share."""
    if not total:
        return 0.0
    return (right + z * z / 2 - z * math.sqrt(right * (total - right) / total + z * z / 4)) / (total + z * z)


def _judge(row: dict[str, Any]) -> Iterator[tuple[float, bool]]:
    text, channel = row["text"], row["source"]
    message = Message(id="row", role="owner", text=text, spans=prose_spans(text, guess_pastes=channel != "note"))
    claims = LocalEngine().find(Conversation(id="row", messages=(message,), channel=channel))
    labels = sorted(row["memories"], key=lambda label: label["maybe"])
    for claim in sorted(claims, key=lambda claim: -claim.confidence):
        label = next((label for label in labels if _overlaps(text, claim.quote, label["quote"])), None)
        if label is None:
            yield claim.confidence, False
        elif not label["maybe"]:
            labels.remove(label)
            yield claim.confidence, True


def _overlaps(text: str, quote: str, label: str) -> bool:
    """By half of the shorter one, and without much else in the quote."""
    first, second = text.find(quote), text.find(label)
    shared = min(first + len(quote), second + len(label)) - max(first, second)
    return 2 * shared >= min(len(quote), len(label)) and len(quote) <= 3 * len(label) + 60


def main() -> None:
    judged = outcomes(map(Path, sys.argv[1:]))
    for low, high in BANDS:
        band = [right for confidence, right in judged if low <= confidence < high]
        print(f"{low} to {high}: {sum(band)} of {len(band)} right, at least {lower_bound(sum(band), len(band)):.2f}")


if __name__ == "__main__":
    main()
