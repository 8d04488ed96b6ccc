"""The words of a statement, with the symbols and the case that carry meaning."""

import re
import unicodedata
from functools import lru_cache

from memory_assets.stemming import english_stem

_PROSE = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_OPENING, _CLOSING = "(\"'“‘[", ")\"'”].,;:!?。"
_CHUNK = re.compile(
    rf"""[(\["']?`([^`]+)`[{re.escape(_CLOSING)}]*
      | (\w+[!?](?=[.,]|\ [a-z])|[Nn]o,)[.,]?    # Ruby's save! is not its save, and "no, do it" denies nothing.
      | ([^\s`]+)""",
    re.VERBOSE,
)
_BOLD = re.compile(r"\*\*(?=\w)([^*]+)\*\*")

_FUNCTION_WORDS = frozenset(
    """a about all also always am an and any are as at be because been but by can can't cannot do does doesn't don't
    every for from had has have here i i'd i'll i'm i've in is isn't it it's its just me must my never no not now of on
    only or our please really should so than that the these this those to us very was we we're we've were when which
    who will with would you your""".split()  # noqa: SIM905 - a word list reads better as text
)


class Code(str):
    """A word that stood in backticks, or holds a digit or a symbol. It means nothing but itself."""

    __slots__ = ()


@lru_cache(maxsize=50_000)
def words(text: str) -> tuple[str, ...]:
    """As written, without the punctuation of the sentence. `-d`, `C++`, `>=`, `.env` and a lone `;` stay whole."""
    plain = _BOLD.sub(r"\1", unicodedata.normalize("NFKC", text).replace("’", "'"))
    found: list[str] = []
    for code, meant, chunk in _CHUNK.findall(plain):
        core = chunk.lstrip(_OPENING).rstrip(_CLOSING)
        if _PROSE.fullmatch(core):
            found += core.split("-")
        else:
            found += map(Code, (code or meant or core or _lone(chunk)).split())
    return tuple(found)


def _lone(marks: str) -> str:
    """Punctuation that stands by itself is being spoken of. The sentence's own may still follow it."""
    return marks[:-1] if len(marks) > 1 and marks[-1] in ".," else marks


def spelling(text: str) -> tuple[str, ...]:
    """Equal for texts that differ only in spacing, in the sentence's punctuation and in case that means nothing."""
    found = words(text)
    return tuple(spelt(word, before) for before, word in zip(("", *found), found, strict=False)) or (text,)


def spelt(word: str, before: str = "") -> str:
    """Case counts in code, inside a name such as `getUser`, and in a unit: 10 Mb is not 10 MB."""
    is_mixed = not word[1:].islower() and not word.isupper()
    return word if isinstance(word, Code) or is_mixed or (before[-1:].isdigit() and len(word) < 4) else word.casefold()


def is_function_word(word: str) -> bool:
    return word.casefold() in _FUNCTION_WORDS


def keywords(text: str) -> frozenset[str]:
    """Stems of the words that say what a text is about."""
    return frozenset(english_stem(word.casefold()) for word in words(text) if not is_function_word(word))
