"""When a note was written: by its name, else by its front matter."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from tzlocal import get_localzone

from memory_assets.sources.notes.front_matter import FrontMatter
from memory_assets.sources.reading.times import is_date_only, parse_time, time_or_none

_NUMERIC = re.compile(r"(?:^|/)((?:19|20)\d\d)([-_./ ]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)[^/]*$")
_SPELLED = re.compile(r"(?=.*[^\W\d]{3})(?=.*\b(?:19|20)\d\d\b)[\w,. -]{10,32}")
_MOMENT_TOKEN = re.compile(r"\[([^\]]*)\]|YYYY|YY|MMMM|MMM|MM?|Do|DD?|d{3,4}|.")
_MOMENT_PATTERNS = {
    "YYYY": r"(?P<year>\d{4})",
    "YY": r"(?P<year>\d\d)",
    "MMMM": r"(?P<name>\w+)",
    "MMM": r"(?P<name>\w+)",
    "MM": r"(?P<month>\d\d)",
    "M": r"(?P<month>\d\d?)",
    "DD": r"(?P<day>\d\d)",
    "D": r"(?P<day>\d\d?)",
    "Do": r"(?P<day>\d\d?)[^\W\d]*",
    "ddd": r"\w+",
    "dddd": r"\w+",
}
_KEYS = ("date", "created", "created_at", "date created", "date-created", "creation date", "clipped")


class NoteDate(NamedTuple):
    ts: datetime
    all_day: bool


def daily_pattern(moment_format: str) -> re.Pattern[str]:
    """The paths, without `.md`, that a moment.js format for daily notes produces."""
    parts: list[str] = []
    for token in _MOMENT_TOKEN.finditer(moment_format):
        part = _MOMENT_PATTERNS.get(token[0]) or re.escape(token[0] if token[1] is None else token[1])
        # `YYYY/MM/YYYY-MM-DD` repeats its fields, and a group's name may not repeat.
        repeated = part.startswith("(?P<") and any(seen[:7] == part[:7] for seen in parts)
        parts.append(r"\w+" if repeated else part)
    return re.compile(f"(?:^|/){''.join(parts)}$")


def date_in_name(stem: str, daily: re.Pattern[str] | None = None) -> NoteDate | None:
    """The day in a path without its suffix. A day-first or month-first name needs the vault's format."""
    moment = None
    if daily and (found := daily.search(stem)):
        fields = found.groupdict()
        with suppress(KeyError):
            year = fields["year"].rjust(4, "_").replace("__", "20")
            moment = time_or_none(f"{year}-{fields.get('month') or fields['name']}-{fields['day']}")
    if not moment and (found := _NUMERIC.search(stem)):
        moment = time_or_none(f"{found[1]}-{found[3]}-{found[4]}")
    if not moment and _SPELLED.fullmatch(name := stem.rpartition("/")[2]):
        moment = time_or_none(name)
    return NoteDate(moment, all_day=True) if moment else None


def date_in_front_matter(front: FrontMatter) -> NoteDate | None:
    """`published` is left out: it dates the source, not the note. Raises `InvalidInputError`."""
    value = front.first(*_KEYS)
    # A bare year or an unfilled template names no day.
    if value is None or not re.search(r"\d.*\D.*\d|\d{8}", value) or re.fullmatch(r"\d{4}-\d\d", value):
        return None
    all_day = is_date_only(value)
    return NoteDate(parse_time(value, UTC if all_day else get_localzone()), all_day)
