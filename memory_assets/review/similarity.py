"""Which claims lie close in meaning."""

from collections.abc import Iterable

import numpy as np

from memory_assets.embedding import local_embedder
from memory_assets.errors import UnavailableError
from memory_assets.review.wording import NEAR
from memory_assets.store import Store
from memory_assets.store.vectors import CachedEmbedder

Neighbours = dict[str, dict[str, float]]
"""For each text, the others that are near it, nearest first, with their cosines."""

_MOST = 40
_BLOCK = 512


def neighbours(store: Store, texts: Iterable[str]) -> Neighbours:
    """Always by the default local model, so that changing the search model never regroups the queue.

    Without that model nothing is near anything, and claims still match by key and by evidence.
    """
    unique = sorted(set(texts))
    near: Neighbours = {text: {} for text in unique}
    if len(unique) < 2:
        return near
    try:
        vectors = CachedEmbedder(store.home, local_embedder()).embed(unique)
    except UnavailableError:
        return near
    for start in range(0, len(unique), _BLOCK):
        for row, cosines in enumerate(vectors[start : start + _BLOCK] @ vectors.T, start):
            close = np.flatnonzero(cosines >= NEAR)
            nearest = close[np.argsort(-cosines[close], kind="stable")[: _MOST + 1]]
            near[unique[row]] = {unique[i]: round(float(cosines[i]), 4) for i in nearest if i != row}
    return near
