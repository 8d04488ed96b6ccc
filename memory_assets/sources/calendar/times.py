"""A calendar's four kinds of time: UTC, zoned, floating and all-day."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import cast
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from memory_assets.errors import InvalidInputError
from memory_assets.sources.calendar.ics import Calendar, Property
from memory_assets.sources.reading.times import is_date_only, parse_time

When = date | datetime
"""A date for an all-day event; otherwise an aware time in the event's own zone."""


class Clock:
    """Reads times in the zones of one calendar."""

    def __init__(self, calendar: Calendar) -> None:
        self._definitions = calendar.zones
        self._zones: dict[str, tzinfo | None] = {}
        self._display = self._zone(calendar.header.text("X-WR-TIMEZONE"))
        self.unknown_zones: set[str] = set()

    def times(self, given: Property, floating: tzinfo | None = None) -> list[When]:
        """Each value of a property; a period counts by its start. Raises `InvalidInputError`."""
        name = given.parameters.get("TZID", "")
        if name and not self._zone(name):
            self.unknown_zones.add(name)
        zone = self._zone(name) or floating or self._display or get_localzone()
        values = (value.strip().upper() for value in given.value.split(","))
        return [self._time(value.partition("/")[0], zone) for value in values if value]

    def _time(self, value: str, zone: tzinfo) -> When:
        if not re.match(r"\d{4}-?\d\d-?\d\d(?:$|[T ])", value):
            raise InvalidInputError("The time is not a date that can be read.", "Write it like 20250314T093000Z.")
        moment = parse_time(value, zone)
        if is_date_only(value):
            return moment.date()
        # Google writes UTC and names the zone apart, in which a series keeps its time of day.
        return moment.astimezone(self._display or UTC) if moment.tzinfo is not zone else moment

    def _zone(self, name: str) -> tzinfo | None:
        if name and name not in self._zones:
            self._zones[name] = _named_zone(name) or self._defined_zone(name)
        return self._zones.get(name)

    def _defined_zone(self, name: str) -> tzinfo | None:
        from icalendar import Timezone

        for definition in self._definitions:
            # Rules that repeat more often than yearly are no time zone, and would take for ever to apply.
            if not re.search(r"FREQ=(?!YEARLY)|INTERVAL=0", definition, re.IGNORECASE):
                with suppress(Exception):  # icalendar raises many kinds of error on a damaged definition.
                    zone = Timezone.from_ical(definition)
                    if isinstance(zone, Timezone) and zone.tz_name == name:
                        return cast(tzinfo, zone.to_tz(lookup_tzid=False))
        return None


def _named_zone(name: str) -> tzinfo | None:
    """An IANA name, perhaps behind a vendor's prefix or in another case, or a Windows name."""
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    name = name.strip('" ')
    tail = "/".join(name.split("/")[-2:])
    for key in (WINDOWS_TO_OLSON.get(name, name), tail, tail.title()):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(key)
    return None


def duration(value: str) -> timedelta | None:
    from icalendar import vDuration

    with suppress(ValueError, OverflowError):
        return cast(timedelta, vDuration.from_ical(value.upper()))  # type: ignore[no-untyped-call]
    return None


def instant(when: When) -> datetime:
    """A time by which dates and times of any zone compare. A date stands at midnight UTC."""
    if isinstance(when, datetime):
        return when.astimezone(UTC)
    return datetime(when.year, when.month, when.day, tzinfo=UTC)


def aligned(when: When, start: When) -> When:
    """`when` in the kind and zone of a series' start: programs mix dates and times in EXDATE and its kin."""
    if not isinstance(start, datetime):
        return when.date() if isinstance(when, datetime) else when
    if isinstance(when, datetime):
        return when.astimezone(start.tzinfo)
    return datetime.combine(when, start.timetz())
