"""How likely a sentence is to be each type of memory."""

import re
import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from memory_assets.embedding import Vectors, local_embedder

WEIGHTS = Path(__file__).with_name("weights.npz")
LABELS = (
    "none",
    "self_preference",
    "self_correction",
    "self_knowledge",
    "relationship_context",
    "workspace_convention",
    "decision",
    "fact",
)
BUCKETS = 1 << 14


def word_features(text: str, channel: str) -> list[int]:
    """Hashed words, word pairs and the channel."""
    words = ["^", *re.findall(r"\w+|[?!:\"`]", text.lower().replace("'", "")), "$"]
    grams = {*words, *map(" ".join, pairwise(words)), f"in:{channel}", f"in:{channel} {words[1]}"}
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


def meaning_features(text: str) -> Vectors:
    tokens = local_embedder().token_vectors(text)
    return np.concatenate([tokens.mean(axis=0), tokens.max(axis=0) / 2])


def looks_promising(text: str, channel: str) -> bool:
    """The cheap filter: words alone, with no embedding."""
    weights = _weights()
    return bool(weights["filter"][word_features(text, channel)].sum() + weights["filter_bias"] > 0)


def classify(text: str, channel: str) -> Vectors:
    """A probability for each of `LABELS`."""
    weights = _weights()
    logits = weights["words"][word_features(text, channel)].sum(axis=0) + weights["bias"]
    logits += meaning_features(text) @ weights["meaning"]
    odds: Vectors = np.exp(logits - logits.max())
    return odds / odds.sum()


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}
