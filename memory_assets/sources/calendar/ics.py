"""An iCalendar file as its events' properties.

The file is split here, and icalendar parses single lines: given the whole file, it fails as a whole.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO, NamedTuple

from memory_assets.models import Problem, Skipped
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.text import clean, decode

_NAME = re.compile(r"([\w-]+)\s*([;:])")
_ESCAPE = re.compile(r"\\([\\;,nN])")
_USED = {"UID", "SUMMARY", "DESCRIPTION", "LOCATION", "ORGANIZER", "ATTENDEE", "STATUS", "SEQUENCE"}
_USED |= {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"}
_USED |= {"X-WR-CALNAME", "X-WR-TIMEZONE", "METHOD", "REFRESH-INTERVAL", "X-PUBLISHED-TTL", "LAST-MODIFIED", "DTSTAMP"}


class Property(NamedTuple):
    value: str
    parameters: dict[str, str]


@dataclass
class Component:
    line: int
    properties: dict[str, list[Property]] = field(default_factory=dict)

    def all(self, name: str) -> list[Property]:
        return self.properties.get(name, [])

    def first(self, name: str) -> Property:
        return next(iter(self.all(name)), Property("", {}))

    def text(self, name: str) -> str:
        return self.first(name).value.strip()


@dataclass
class Calendar:
    header: Component = field(default_factory=lambda: Component(1))
    events: list[Component] = field(default_factory=list)
    zones: list[str] = field(default_factory=list)
    """Each VTIMEZONE as it was written."""
    left_out: list[Problem | Skipped] = field(default_factory=list)


def parse_calendar(stream: IO[bytes]) -> Calendar:
    calendar = Calendar()
    event: Component | None = None
    nested: list[str] = []
    zone: list[str] = []
    for number, line in _unfolded(stream):
        marker, _, name = line[:40].upper().replace(" ", "").partition(":")
        if (marker, name) == ("BEGIN", "VEVENT"):
            if event:
                calendar.left_out.append(_unfinished(event))
            event, nested = Component(number), []
        elif (marker, name) == ("END", "VEVENT") and event:
            calendar.events.append(event)
            event, nested = None, []
        elif marker == "BEGIN" and name != "VCALENDAR":
            zone = zone if nested else []
            nested.append(name)
            if name in ("VTODO", "VJOURNAL"):
                calendar.left_out.append(Skipped(reason="task or journal entry"))
        elif not nested:
            _add(event or calendar.header, line)
        if nested[:1] == ["VTIMEZONE"]:
            zone.append(line)
        if marker == "END" and nested and nested.pop() == "VTIMEZONE":
            calendar.zones.append("\r\n".join(zone))
    if event:
        calendar.left_out.append(_unfinished(event))
    return calendar


def _unfinished(event: Component) -> Problem:
    return Problem(cause="An event is cut off.", remedy="Export the calendar again.", line=event.line)


def _text(line: bytearray) -> str:
    """Most lines are ASCII, and looking into each would take longer than all the rest."""
    return clean(line.decode()) if line.isascii() else decode(bytes(line))


def _unfolded(stream: IO[bytes]) -> Iterator[tuple[int, str]]:
    """Lines are joined before they are decoded, since a fold may split a character."""
    start, pending = 1, bytearray()
    for number, raw in enumerate(iter(partial(stream.readline, limits.MAX_RECORD_BYTES), b""), 1):
        line = raw.rstrip(b"\r\n")
        if line.startswith((b" ", b"\t")):
            pending += line[1:]
        elif line:
            yield start, _text(pending)
            start, pending = number, bytearray(line)
        if len(pending) >= limits.MAX_RECORD_BYTES:
            raise limits.record_too_large()
    yield start, _text(pending)


def _add(component: Component, line: str) -> None:
    found = _NAME.match(line)
    if found and found[1].upper() in _USED:
        parsed = _with_parameters(line) if found[2] == ";" else None
        value = _ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], line.partition(":")[2])
        component.properties.setdefault(found[1].upper(), []).append(parsed or Property(value, {}))


def _with_parameters(line: str) -> Property | None:
    from icalendar.parser import Contentline

    try:
        _, parameters, value = Contentline(line.replace("\n", " ")).parts()  # type: ignore[no-untyped-call]
    except ValueError:
        return None
    return Property(clean(value), {name.upper(): str(given) for name, given in parameters.items()})
