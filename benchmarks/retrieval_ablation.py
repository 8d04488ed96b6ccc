"""Recall@10 of search on LoCoMo, with each ranking signal switched off in turn.

    python benchmarks/retrieval_ablation.py [--homes FOLDER] CONVERSATION.json...

Each file is one conversation of snap-research/locomo, with its `qa` beside its sessions. With `--homes` the
homes are kept, so that a second run embeds nothing.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any

from memory_assets.config import Home
from memory_assets.ingest.events import append_events
from memory_assets.ingest.scan import scan_sources
from memory_assets.search import search
from memory_assets.search.index import stages
from memory_assets.search.ranking import Weights
from memory_assets.store import Store, dirty, registry

ADVERSARIAL = 5
"""The category of questions that the conversation does not answer."""

Question = tuple[Store, str, set[str]]


def turns(conversation: dict[str, Any]) -> Iterator[dict[str, str]]:
    for thread in filter(re.compile(r"session_\d+").fullmatch, conversation):
        began = datetime.strptime(conversation[f"{thread}_date_time"] + " Z", "%I:%M %p on %d %B, %Y %z")
        for seconds, turn in enumerate(conversation[thread]):
            caption = turn.get("blip_caption")
            yield {
                "id": turn["dia_id"],
                "thread": thread,
                "ts": (began + timedelta(seconds=seconds)).isoformat(),
                "author": turn["speaker"],
                "text": f"{turn['text']} [photo: {caption}]" if caption else turn["text"],
            }


def indexed(events: list[dict[str, str]], folder: Path) -> Store:
    """A home with only the stages that search needs."""
    store = Store(Home(folder / "home"))
    file = folder / "events.jsonl"
    file.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")
    with store.write() as db:
        source = registry.Source(id="locomo", kind="jsonl", path=str(file), added_at=datetime.now(UTC))
        registry.save_source(db, source)
    scan_sources(store)
    with store.read() as db:
        days = dirty.days(db, "raw_events")
    for stage in (append_events, stages.index_keywords, stages.embed_days):
        if waiting := stage(store, days).waiting:
            raise SystemExit(waiting)
    return store


def questions(file: Path, homes: Path) -> Iterator[Question]:
    conversation = json.loads(file.read_text(encoding="utf-8"))
    events = list(turns(conversation))
    store, ids = indexed(events, homes / file.stem), {event["id"] for event in events}
    for asked in conversation["qa"]:
        evidence = ids.intersection(re.findall(r"D\d+:\d+", " ".join(asked.get("evidence", []))))
        if evidence and asked["category"] != ADVERSARIAL:
            yield store, asked["question"], evidence


def recall(store: Store, question: str, evidence: set[str], weights: Weights) -> float:
    hits = search(store, question, weights=weights).hits
    return len(evidence.intersection(hit.external_id for hit in hits)) / len(evidence)


def variants() -> Iterator[tuple[str, Weights]]:
    full = Weights()
    signals = [field.name for field in fields(Weights) if field.name != "memory"]
    yield "All signals", full
    yield from ((f"Without `{name}`", replace(full, **{name: 0})) for name in signals)
    yield "Only `keywords` and `vectors`", replace(full, **dict.fromkeys(signals[2:], 0))
    yield "Only `keywords`", replace(full, **dict.fromkeys(signals[1:], 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", nargs="+", type=Path)
    parser.add_argument("--homes", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        homes = (arguments.homes or Path(scratch)).resolve()
        asked = [question for file in arguments.conversations for question in questions(file, homes)]
        rankings = dict(variants())
        # One question at a time, so that it is embedded once for all rankings.
        shares = [[recall(*question, weights) for weights in rankings.values()] for question in asked]
    print(f"| Ranking | Recall@10 over {len(asked)} questions |\n|---|---|")
    for name, column in zip(rankings, zip(*shares, strict=True), strict=True):
        print(f"| {name} | {mean(column):.3f} |")


if __name__ == "__main__":
    main()
