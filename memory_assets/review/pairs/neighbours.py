"""Which texts lie close enough in meaning to be worth comparing."""

from collections.abc import Iterator, Sequence

import numpy as np

from memory_assets.embedding import local_embedder
from memory_assets.store import Store
from memory_assets.store.vectors import CachedEmbedder

MOST = 6
"""Of each text, so that the work grows with the number of texts and not with its square."""

_FLOORS = {6: 0.3, 14: 0.6}
"""The least cosine by the number of words. In "I live in Leeds" one changed word moves the vector far."""
_SCALE = 1024
_BLOCK = 256


class Neighbours:
    """Always by the default local model, so that changing the search model never regroups the queue."""

    def __init__(self, store: Store, texts: Sequence[str]) -> None:
        # Sums of small whole numbers are exact, so a cosine is the same whichever rows it is computed with.
        self._vectors = np.rint(CachedEmbedder(store.home, local_embedder()).embed(texts) * _SCALE)
        self._floors = np.interp([len(text.split()) for text in texts], list(_FLOORS), list(_FLOORS.values()))

    def close_to(self, places: Sequence[int]) -> Iterator[tuple[int, list[int], list[float]]]:
        """For each of these places among the texts: those of all that are close, nearest first, with cosines."""
        least = min(_FLOORS.values()) * _SCALE**2
        for start in range(0, len(places), _BLOCK):
            block = list(places[start : start + _BLOCK])
            for place, products in zip(block, self._vectors[block] @ self._vectors.T, strict=True):
                near = np.flatnonzero(products >= least)
                floors = (self._floors[near] + self._floors[place]) / 2
                close = near[(products[near] >= floors * _SCALE**2) & (near != place)]
                close = close[np.argsort(-products[close], kind="stable")]
                yield place, close.tolist(), (products[close] / _SCALE**2).tolist()
