"""Embedding and hybrid search, beside the bare model and beside Mem0."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import history
from benchmarks.measuring import Result, p95, seconds, started_home
from memory_assets.embedding import LocalEmbedder, Vectors, local_embedder


class _SameModel:
    """Mem0's embedder interface over the model and threads that this product uses. It keeps what it computed."""

    def __init__(self) -> None:
        self.computed: dict[str, Vectors] = {}

    def embed(self, text: str, *_: object) -> list[float]:
        self.computed[text] = local_embedder().embed([text])[0]
        return self.computed[text].tolist()

    def embed_batch(self, texts: Sequence[str], *_: object) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def open_mem0(folder: Path) -> Any:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "mem0")}
    from mem0 import Memory

    # Mem0 insists on both clients. Neither is called: `infer=False` skips one, and the other is replaced.
    unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}}
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
    rival = Memory.from_config(
        {
            "llm": unused,
            "embedder": unused,
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": str(folder / "history.db"),
        }
    )
    rival.embedding_model = _SameModel()
    return rival


def embedding(folder: Path, scale: float) -> Iterator[Result]:
    count = round(8000 * scale)
    texts = [event["text"] for event in history.events(count)]
    memory = started_home(folder, "embeddings")
    memory.add("jsonl", history.write_events(folder / "events", count))
    memory.sync(until="keyword_index")
    embedded: Counter[str] = Counter()
    real = LocalEmbedder.embed

    def counting(self: LocalEmbedder, batch: Sequence[str]) -> Vectors:
        embedded.update(batch)
        return real(self, batch)

    with patch.object(LocalEmbedder, "embed", counting):
        ours = seconds(lambda: memory.sync(until="embeddings"))
    bare = seconds(lambda: local_embedder().embed(list(embedded)))
    detail = f"{len(embedded):,} distinct texts: {ours:.1f} s against {bare:.1f} s."
    yield Result("Embedding speed / bare ONNX loop", bare / ours, 0.9, detail, at_least=True)
    yield Result("Texts embedded twice", embedded.total() - len(embedded), 0, f"Of {count:,} events.")

    rival, sample = open_mem0(folder), texts[: count // 4]
    theirs = len(sample) / seconds(lambda: [rival.add(text, user_id="owner", infer=False) for text in sample])
    detail = f"{count / ours:.0f} events a second against {theirs:.0f}."
    yield Result("Embedding speed / Mem0", count / ours / theirs, 1, detail, at_least=True)


def search(folder: Path, scale: float) -> Iterator[Result]:
    rival, loaded = open_mem0(folder), []
    deadline = time.monotonic() + 600 * scale
    for event in history.events(150_000):
        if time.monotonic() > deadline:
            break
        rival.add(event["text"], user_id="owner", infer=False)
        loaded.append(event)
    (folder / "same.jsonl").write_text("".join(json.dumps(event) + "\n" for event in loaded))
    memory = started_home(folder, "embeddings")
    memory.add("jsonl", folder / "same.jsonl")
    known, real = rival.embedding_model.computed, LocalEmbedder.embed

    def reusing(self: LocalEmbedder, batch: Sequence[str]) -> Vectors:
        return np.stack([known[text] if text in known else real(self, [text])[0] for text in batch])

    with patch.object(LocalEmbedder, "embed", reusing):  # Loading is not what is timed here.
        memory.sync(until="embeddings")
    queries = history.queries(110)
    ours = p95(lambda query: memory.search(query, k=10), queries)
    theirs = p95(lambda query: rival.search(query, filters={"user_id": "owner"}, top_k=10), queries)
    detail = f"{len(loaded):,} events, as Mem0 loaded in {600 * scale:.0f} s: {ours:.0f} ms against {theirs:.0f} ms."
    yield Result("Search p95, Mem0 / ours", theirs / ours, 3, detail, at_least=True)
