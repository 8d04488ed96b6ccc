"""How likely a request is to be a way of working, rather than filler or a part of that day's task.

Two linear models, from `training.habits`. The one over words is cheap, and decides what is worth embedding.
"""

import hashlib
import re
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memory_assets.embedding import Vectors
from memory_assets.stemming import english_stem

WEIGHTS = Path(__file__).with_name("weights.npz")
BUCKETS = 1 << 15
_WORTH_EMBEDDING = -2.6
"""Log odds by words alone, which about half of all requests reach."""
_SHORT = 8
"""Words. A short request is cheap to embed, and has too few for a topic that is new to the model to show."""


class Judge(NamedTuple):
    words: Vectors
    """A weight for each bucket, and the bias last."""
    meaning: Vectors
    """A weight for each dimension of the default embedding model, and the bias last."""
    rarity: Vectors
    """By bucket: how seldom a stem occurs in prompts at large."""

    def by_words(self, text: str) -> float:
        found = features(text)
        return float(self.words[found].sum() / len(found) ** 0.5 + self.words[-1])

    def log_odds(self, by_words: Sequence[float], vectors: Vectors) -> Vectors:
        by_meaning = vectors @ self.meaning[:-1] + self.meaning[-1]
        return np.asarray((np.array(by_words) + by_meaning) / 2, np.float32)


@cache
def trained_judge() -> Judge:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return Judge(*(arrays[name].astype(np.float32) for name in Judge._fields))


@cache
def judge_digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]


def is_worth_embedding(text: str, by_words: float) -> bool:
    return by_words >= _WORTH_EMBEDDING or len(text.split()) <= _SHORT


def stems(text: str) -> list[str]:
    return [english_stem(word) for word in re.findall(r"[^\W_]+|\?", text.lower().replace("'", ""))]


def features(text: str) -> list[int]:
    """The buckets of a text's stems, their pairs and its length."""
    words = ["^", *stems(text), "$"]
    return sorted(set(map(bucket, {*words, *map(" ".join, pairwise(words)), f"length {min(len(words) // 3, 8)}"})))


def bucket(gram: str) -> int:
    return zlib.crc32(gram.encode(errors="replace")) % BUCKETS
