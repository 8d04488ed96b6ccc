"""How likely a sentence is to be a memory, and of which type, from its words and its meaning."""

import re
import threading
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

_FILTER = 3.0
"""How far below the bar words alone may put a text that is still worth encoding."""
_WORDS_SHARE = 0.5
"""The two models err differently, so a blend beats either."""
_LOADING = threading.Lock()


class Verdict(NamedTuple):
    type: str
    score: float
    """Log odds that the text is a memory of any type."""
    clarity: float = 0.0
    """The share of that chance which falls on `type`. Odd sentences spread theirs over several."""


def classify(text: str, channel: str, bar: float) -> Verdict:
    """The type is "none" when the cheap filter finds that the score is unlikely to reach `bar`."""
    weights = _weights()
    by_words = float(weights["words"][word_features(text, channel)].sum() + weights["words_bias"])
    if by_words < bar - _FILTER:
        return Verdict("none", by_words)
    verdict = _by_meaning(text, channel)
    return verdict._replace(score=verdict.score + _WORDS_SHARE * (by_words - verdict.score))


def word_features(text: str, channel: str) -> list[int]:
    """Hashed words and word pairs, and the channel."""
    words = ["^", *re.findall(r"\w+|[?!:\"`]", text.lower().replace("'", "")), "$"]
    grams = {*words, *map(" ".join, pairwise(words)), f"in:{channel}", f"in:{channel} {words[1]}"}
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


@lru_cache(maxsize=50_000)
def _by_meaning(text: str, channel: str) -> Verdict:
    weights = _weights()
    with _LOADING:
        encoder = _encoder()
    logits = encoder.encode(text, channel) @ weights["head"] + weights["head_bias"]
    best, memory = 1 + logits[1:].argmax(), np.logaddexp.reduce(logits[1:])
    return Verdict(LABELS[best], float(memory - logits[0]), float(np.exp(logits[best] - memory)))


@cache
def _encoder() -> Encoder:
    weights = _weights()
    names = [key.removeprefix("up ") for key in weights if key.startswith("up ")]
    return Encoder({name: weights[f"down {name}"] @ weights[f"up {name}"] for name in names})


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}
