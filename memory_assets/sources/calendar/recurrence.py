"""Recurrence rules: their occurrences, and their meaning in words."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice

from dateutil.rrule import rrulestr

from memory_assets.sources.calendar.times import When, aligned, instant
from memory_assets.sources.reading.times import is_date_only, parse_time

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_FINER_UNITS = {"HOURLY": "hour", "MINUTELY": "minute", "SECONDLY": "second"}
_DAYS = {"MO": "Monday", "TU": "Tuesday", "WE": "Wednesday", "TH": "Thursday", "FR": "Friday"}
_DAYS |= {"SA": "Saturday", "SU": "Sunday"}
_ORDINALS = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last"}
_APPLIED = {"FREQ", "INTERVAL", "COUNT", "WKST", "BYDAY", "BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"}
_APPLIED |= {"BYSETPOS", "BYHOUR", "BYMINUTE"}
_MAX_STEPS = 200_000


class Rule:
    """An RRULE of a series. Raises `ValueError` or `InvalidInputError` if it is not one."""

    def __init__(self, text: str, start: When) -> None:
        self._parts = dict(re.findall(r"([A-Z-]+)=([^;]+)", text.upper().replace(" ", "")))
        self._start = start
        self._interval = int(self._parts.get("INTERVAL", 1))
        if self._interval < 1 or self._parts.get("FREQ") not in _UNITS | _FINER_UNITS:
            raise ValueError("not a recurrence rule")
        self._until = self._last(self._parts["UNTIL"]) if "UNTIL" in self._parts else None

    def occurrences(self, horizon: datetime) -> Iterator[When]:
        """In wall time, so that nine o'clock stays nine o'clock when the clocks change."""
        start = self._start
        if self._parts["FREQ"] in _FINER_UNITS or instant(start) > horizon:
            return
        last = min(horizon, instant(self._until)) if self._until else horizon
        wall = start.replace(tzinfo=None) if isinstance(start, datetime) else datetime.combine(start, time())
        # dateutil looks for a day that never comes, such as 30 February, until the year 9999. The calendar
        # repeats every 400 years, so the same search is made in the last such cycle, where it ends soon.
        shift = (9998 - horizon.year) // 400 * 400
        rule = ";".join(f"{name}={value}" for name, value in self._parts.items() if name in _APPLIED)
        for shifted in islice(rrulestr(rule, dtstart=wall.replace(year=wall.year + shift)), _MAX_STEPS):
            moment = shifted.replace(year=shifted.year - shift)
            when = moment.replace(tzinfo=start.tzinfo) if isinstance(start, datetime) else moment.date()
            if instant(when) > last:
                return
            yield when

    def __str__(self) -> str:
        unit = (_UNITS | _FINER_UNITS)[self._parts["FREQ"]]
        words = f"every {unit}" if self._interval == 1 else f"every {self._interval} {unit}s"
        position = _ORDINALS.get(self._parts.get("BYSETPOS", ""))
        days = re.findall(rf"\+?(-?\d*)({'|'.join(_DAYS)})", self._parts.get("BYDAY", ""))
        names = [f"the {_ORDINALS[nth]} {_DAYS[day]}" if nth in _ORDINALS else _DAYS[day] for nth, day in days]
        if names:
            words += f" on {f'the {position} ' if position else ''}{', '.join(names)}"
        elif "BYMONTHDAY" in self._parts:
            words += f" on day {self._parts['BYMONTHDAY']}"
        if "COUNT" in self._parts:
            words += f", {self._parts['COUNT']} times"
        return f"{words}, until {self._until:%Y-%m-%d}" if self._until else words

    def _last(self, until: str) -> When:
        zone = self._start.tzinfo if isinstance(self._start, datetime) else None
        moment = parse_time(until, zone) if zone else parse_time(until)
        if moment.year == date.max.year:
            moment = moment.replace(month=1, day=1)  # "For ever", at an instant that other zones cannot express.
        return aligned(moment.date() if is_date_only(until) else moment, self._start)
