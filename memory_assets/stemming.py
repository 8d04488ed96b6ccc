"""English stems, for search and for matching claims."""

from functools import lru_cache


@lru_cache(maxsize=50_000)
def english_stem(word: str) -> str:
    """Of a lower-case word. A stemmer keeps its word as state, so threads cannot share one."""
    import snowballstemmer  # It loads every language, which most commands need not wait for.

    return str(snowballstemmer.stemmer("english").stemWord(word))
