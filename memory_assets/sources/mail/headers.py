"""A message's headers as text, addresses, ids and times.

The standard library's strict header classes raise on much real mail and take most of the parsing time.
"""

import binascii
import csv
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import groupby

from memory_assets.models import is_plausible
from memory_assets.sources.mail.charsets import decode_as
from memory_assets.sources.reading.times import time_or_none

_WORD = r"=\?([^?\s]+)\?([bBqQ])\?([^?]*)\?="
_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_ADDRESS = re.compile(r"[^\s<>(),;:\"]+@[^\s<>(),;:\"]+")
_MAX_LENGTH = 8000


class Headers:
    def __init__(self, message: Message) -> None:
        self._charset = message.get_content_charset()
        self._values: dict[str, list[str]] = {}
        for name, value in message.raw_items():
            self._values.setdefault(name.lower().strip(), []).append(value[:_MAX_LENGTH])

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str) -> str:
        """The first header of a lower-case name, unfolded and decoded."""
        return " ".join(_WORDS.sub(_decode_words, self._undecoded(name)).split())

    def address(self, name: str) -> str:
        """The first address. Encoded words are display names, and may not pose as it."""
        value = re.sub(r'"[^"]*"(?!@)', "", _WORDS.sub("", self._undecoded(name)))
        bracketed = re.search(r"<([^<>]*@[^<>]*)>", value)
        found = _ADDRESS.search(bracketed[1] if bracketed else value[:400])
        return found[0].lower() if found else ""

    def display_name(self, name: str) -> str | None:
        found = re.match(r"([^<]+)<|\S+@\S+ \((.+)\)", self.text(name))
        return (found[1] or found[2]).replace("\\", "").strip("\"' ") or None if found else None

    def ids(self, name: str) -> list[str]:
        value = self._undecoded(name)
        return re.findall(r"<([^<>\s]+)>", value) or [word for word in value.split() if "@" in word]

    def labels(self) -> list[str]:
        """Gmail's labels. The whole list may be one encoded word, so it is decoded before it is split."""
        row = next(csv.reader([self.text("x-gmail-labels")], skipinitialspace=True), [])
        return [label.strip() for label in row if label.strip()]

    def written_at(self) -> datetime | None:
        return _time(self.text("date"))

    def best_time(self, separator: bytes) -> datetime | None:
        """`Date` if it is believable, else when the message arrived, else `Date` all the same."""
        now = datetime.now(UTC)
        written = self.written_at()
        arrivals = (
            separator.decode("latin-1").split(None, 2)[-1:],
            self.text("received").split(";")[1:][-1:],
        )
        if written and is_plausible(written, now):
            return written
        times = (_time(value.strip()) for values in arrivals for value in values)
        return next((moment for moment in times if moment and is_plausible(moment, now)), written)

    def _undecoded(self, name: str) -> str:
        value = self._values.get(name, [""])[0]
        if not value.isascii():
            value = decode_as(value.encode("utf-8", "surrogateescape"), self._charset)
        return " ".join(value.replace("\0", "").split())


def _decode_words(run: re.Match[str]) -> str:
    """Adjacent words are joined as bytes, since senders split them in the middle of a character."""
    pieces = []
    for charset, words in groupby(re.findall(_WORD, run[0]), key=lambda word: word[0].lower()):
        pieces.append(decode_as(b"".join(_word_bytes(encoding, text) for _, encoding, text in words), charset))
    return "".join(pieces)


def _word_bytes(encoding: str, text: str) -> bytes:
    data = text.encode()
    try:
        return binascii.a2b_qp(data, header=True) if encoding in "qQ" else binascii.a2b_base64(data + b"==")
    except binascii.Error:
        return data


def _time(value: str) -> datetime | None:
    # The RFC's parser is the fast one, but it drops an offset with a colon and "PM" without a word.
    if not re.search(r"[+-]\d\d:\d\d|\b[AP]M\b|\bCES?T\b(?!\))", value, re.IGNORECASE):
        with suppress(ValueError, OverflowError, IndexError):
            return time_or_none(parsedate_to_datetime(value))
    return time_or_none(value) if value else None
