"""Train the judge of requests: python -m training.habits TRANSCRIPTS [--without AUTHOR] [--to FILE]

TRANSCRIPTS has one folder of Claude Code sessions for each author in `data/training/habits/real.tsv`.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from memory_assets.embedding import Embedder, Vectors, local_embedder
from memory_assets.extraction.models import Message
from memory_assets.lessons.habits.clauses import requests_in
from memory_assets.lessons.habits.judge import BUCKETS, WEIGHTS, Judge, bucket, features, stems
from memory_assets.models import Event, digest, normalise
from memory_assets.sources.claude_code import KIND

FOLDER = Path(__file__).parent.parent / "data" / "training" / "habits"
CHANCES = {"habit": 1.0, "step": 0.25, "task": 0.0, "filler": 0.0, "remark": 0.0}
_INVENTED = 3.0
"""The weight of an invented row: they cover more ways of working than a few real people have."""
_RAREST = 5.5


class Row(NamedTuple):
    text: str
    chance: float
    author: str | None = None


def invented_rows() -> list[Row]:
    files = {label: (FOLDER / f"{label}.txt").read_text("utf-8") for label in CHANCES}
    return [Row(line, CHANCES[label]) for label, text in files.items() for line in text.splitlines()]


def real_rows(transcripts: Path) -> list[Row]:
    """Every distinct request of the labelled authors. One without a label is no habit."""
    labelled = [line.split("\t") for line in (FOLDER / "real.tsv").read_text("utf-8").splitlines()]
    chances = {key: CHANCES[label] for _, key, label in labelled}
    rows = {}
    for author in sorted({author for author, _, _ in labelled}):
        for found in map(requests_in, _prompts(transcripts / author)):
            for clause in found:
                # A sentence of several clauses has no label of its own.
                parts = [part for part in found if part != clause and part.quote in clause.quote] or [clause]
                each = [chances.get(digest(normalise(part.text)), 0.0) for part in parts]
                rows[author, normalise(clause.text)] = Row(clause.text, (max(each) + sum(each) / len(each)) / 2, author)
    return list(rows.values())


def train(rows: Sequence[Row], embedder: Embedder) -> Judge:
    found = [features(row.text) for row in rows]
    values = np.concatenate([np.full(len(each), len(each) ** -0.5) for each in found])
    words = csr_matrix((values, np.concatenate(found), np.cumsum([0, *map(len, found)])), (len(rows), BUCKETS))
    ordinary = [row for row in rows if not row.chance]
    counts = Counter(each for row in ordinary for each in set(map(bucket, stems(row.text))))
    rarity = np.minimum(np.log(len(ordinary) / np.array([counts[each] + 1 for each in range(BUCKETS)])), _RAREST)
    return Judge(_fit(words, rows, 10), _fit(embedder.embed([row.text for row in rows]), rows, 3), rarity)


def save(judge: Judge, path: Path) -> None:
    arrays: dict[str, Any] = {name: array.astype(np.float16) for name, array in judge._asdict().items()}
    np.savez_compressed(path, **arrays)


def _fit(inputs: Any, rows: Sequence[Row], freedom: float) -> Vectors:
    """Each row counts as a habit by its chance, and as none by the rest."""
    chances = np.array([row.chance for row in rows])
    weights = np.tile([1 if row.author else _INVENTED for row in rows], 2) * np.concatenate([chances, 1 - chances])
    used = np.flatnonzero(weights)
    model = LogisticRegression(C=freedom, max_iter=300).fit(inputs[used % len(rows)], used < len(rows), weights[used])
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)


def _prompts(folder: Path) -> Iterator[Message]:
    if not folder.is_dir():
        raise FileNotFoundError(f"There are no transcripts in {folder}.")
    for event in (record for file in sorted(KIND.files(folder)) for record in KIND.read(folder, file)):
        if isinstance(event, Event) and event.role == "owner":
            yield Message(id=event.external_id, role="owner", text=event.text, spans=event.spans)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--without", help="an author to leave out, to measure on")
    parser.add_argument("--to", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    real = [row for row in real_rows(options.transcripts) if row.author != options.without]
    save(train(invented_rows() + real, local_embedder()), options.to)
