"""Words as the index compares them."""

import re
import unicodedata

from memory_assets.stemming import english_stem

_COMMONEST = """
a about after all also am an and any are as at be been before being both but by can could d did do does
doing during for from had has have he her hers him his how i if in into is it its ll m many me much my of on
or our re s she should so some such t than that the their them then there these they this those to us ve was
we were what when where which while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_COMMONEST.split())
WORD = re.compile(r"[^\W_]+")
CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Scripts in which a word does not end at a space: Thai, Lao, Japanese, Chinese and Korean."""


def fold(text: str) -> str:
    """Without case and without Latin accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def stem(word: str) -> str:
    return english_stem(fold(word))


def printable(text: str) -> str:
    """One line of valid Unicode, whatever a shell or a client passed."""
    valid = text.encode(errors="replace").decode()
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", valid)).split())
