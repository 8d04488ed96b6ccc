"""A sync or a round of searches with synthetic vectors, as a process of its own so that its memory can be measured.

    python -m benchmarks.synthetic sync|search HOME

A text's vector is the sum of a seeded random vector for each word, so texts that share words still lie close.
The local extractor is the real one.
"""

import sys
import zlib
from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from benchmarks.history import queries
from benchmarks.measuring import p95
from memory_assets import Memory
from memory_assets.embedding import LocalEmbedder, Vectors

_WORD_VECTORS = np.random.default_rng(0).standard_normal((16384, 384), np.float32)


def embed(_: LocalEmbedder, texts: Sequence[str]) -> Vectors:
    rows = ([zlib.crc32(word) % len(_WORD_VECTORS) for word in text.encode().lower().split()] or [0] for text in texts)
    sums = np.stack([_WORD_VECTORS[row].sum(axis=0) for row in rows])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def main() -> None:
    memory = Memory(sys.argv[2])
    with patch.object(LocalEmbedder, "embed", embed):
        if sys.argv[1] == "sync":
            memory.sync()
        else:
            print(p95(lambda query: memory.search(query, k=10), queries(220)))


if __name__ == "__main__":
    main()
