"""How likely a sentence is to be a memory, and of which type, from its words and its meaning."""

import re
import zlib
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memory_assets.embedding import Vectors
from memory_assets.extraction.local.encoder import Encoder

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
BUCKETS = 1 << 16

_FILTER = -2.0
"""Log odds by words alone below which a sentence is not worth encoding."""
_WORDS_SHARE = 0.3
"""The two models err differently, so a blend beats either."""


class Verdict(NamedTuple):
    type: str
    score: float
    """Log odds that the text is a memory of any type."""


@lru_cache(maxsize=50_000)
def classify(text: str, channel: str) -> Verdict:
    weights = _weights()
    by_words = float(weights["words"][word_features(text, channel)].sum() + weights["words_bias"])
    if by_words < _FILTER:
        return Verdict("none", by_words)
    logits = _encoder().encode(text, channel) @ weights["head"] + weights["head_bias"]
    by_meaning = float(np.logaddexp.reduce(logits[1:]) - logits[0])
    return Verdict(LABELS[1 + logits[1:].argmax()], by_meaning + _WORDS_SHARE * (by_words - by_meaning))


def word_features(text: str, channel: str) -> list[int]:
    """Hashed words and word pairs, and the channel."""
    words = ["^", *re.findall(r"\w+|[?!:\"`]", text.lower().replace("'", "")), "$"]
    grams = {*words, *map(" ".join, pairwise(words)), f"in:{channel}", f"in:{channel} {words[1]}"}
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


@cache
def _encoder() -> Encoder:
    weights = _weights()
    names = [key.removeprefix("up ") for key in weights if key.startswith("up ")]
    return Encoder({name: weights[f"down {name}"] @ weights[f"up {name}"] for name in names})


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}
