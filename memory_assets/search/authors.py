"""The people that a query names."""

from collections import defaultdict
from functools import lru_cache

from memory_assets.search.index.reader import Reader
from memory_assets.search.words import STOP_WORDS, WORD, fold

AUTHORED_SHARE = 0.25
"""A word names an author who wrote this share of the passages that it finds. So "mark" can stay a verb."""


class _Directory:
    """The names in one version of the index, which are too slow to read for every query."""

    def __init__(self) -> None:
        self._by_word: dict[str, dict[str, int]] | None = None
        self._is_name: dict[str, bool] = {}

    def called(self, word: str, index: Reader) -> set[str]:
        if self._by_word is None:
            by_word: dict[str, dict[str, int]] = defaultdict(dict)
            for name, passages in index.people().items():
                for part in set(WORD.findall(fold(name.partition("@")[0]))) - STOP_WORDS:
                    by_word[part][name] = passages
            self._by_word = by_word
        if not (people := self._by_word.get(word)):
            return set()
        if word not in self._is_name:
            self._is_name[word] = sum(people.values()) >= AUTHORED_SHARE * index.mentions(word)
        return set(people) if self._is_name[word] else set()


def authors_named(text: str, index: Reader) -> dict[str, set[str]]:
    """Each word of the text that is somebody's name, with the authors who bear it."""
    directory = _directory(index.version)
    return {word: names for word in WORD.findall(fold(text)) if (names := directory.called(word, index))}


@lru_cache(maxsize=4)
def _directory(version: tuple[str, int]) -> _Directory:
    return _Directory()
