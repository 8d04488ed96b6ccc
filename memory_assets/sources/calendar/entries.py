"""A VEVENT's meaning, and the event that shows one of its occurrences."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from memory_assets.models import Event, Span, digest
from memory_assets.sources.calendar.ics import Component
from memory_assets.sources.calendar.times import Clock, When, aligned, duration, instant
from memory_assets.sources.reading.html_text import html_text
from memory_assets.sources.reading.partition import partition
from memory_assets.sources.reading.spans import prose_spans
from memory_assets.sources.reading.times import time_or_none

_HTML = re.compile(r"<(?:br|p|div|a|b|i|u|ul|ol|span|html)\b[^<>@]*>", re.IGNORECASE)
_BOILERPLATE = re.compile(
    r"^(?:-::~:~::~|[_─]{10,}|.{0,80} is inviting you to a scheduled |join (?:zoom meeting|with google meet)"
    r"|microsoft teams (?:meeting|need help)|this event (?:has a video call|was created from an email)"
    r"|to see detailed information for automatically created events).*",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_FEED = re.compile(r"holiday|feiertag|jours fériés|festivos|feriados|祝日|birthdays|week numbers", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    component: Component
    calendar_name: str
    start: When | None
    length: timedelta
    replaces: When | None
    """For an override: when the occurrence was to be."""

    @property
    def uid(self) -> str:
        return self.component.text("UID") or digest(self.component.text("DTSTART"), self.wording[0])

    @property
    def wording(self) -> tuple[str, str]:
        return self.component.text("SUMMARY"), self.component.text("DESCRIPTION")

    @property
    def sequence(self) -> int:
        value = self.component.text("SEQUENCE")
        return int(value) if re.fullmatch(r"[0-9]{1,12}", value) else 0

    @property
    def revised(self) -> datetime | None:
        return time_or_none(self.component.text("LAST-MODIFIED") or self.component.text("DTSTAMP"))

    @property
    def is_cancelled(self) -> bool:
        return self.component.text("STATUS").upper() in ("CANCELLED", "CANCELED")

    @property
    def changes_later_ones(self) -> bool:
        return self.component.first("RECURRENCE-ID").parameters.get("RANGE", "").upper() == "THISANDFUTURE"


def entry(component: Component, calendar_name: str, clock: Clock) -> Entry:
    """Raises `InvalidInputError` for a time that cannot be read."""
    start = next(iter(clock.times(component.first("DTSTART"))), None)
    zone = start.tzinfo if isinstance(start, datetime) else None
    end, replaces = (next(iter(clock.times(component.first(name), zone)), None) for name in ("DTEND", "RECURRENCE-ID"))
    length = instant(aligned(end, start)) - instant(start) if start and end else duration(component.text("DURATION"))
    return Entry(component, calendar_name, start or replaces, max(length or timedelta(), timedelta()), replaces)


def address(value: str) -> str:
    return value.strip().lower().removeprefix("mailto:")


def calendar_handle(name: str) -> str:
    """The author of events without an organiser. Google names the main calendar by its owner's address."""
    return name.lower() if re.fullmatch(r"\S+@\S+", name) else f"calendar:{name.lower()}".rstrip(":")


def is_feed(calendar_name: str) -> bool:
    return bool(_FEED.search(calendar_name)) and "@" not in calendar_name


def occurrence(entry: Entry, external_id: str, when: When | None, *, repeats: str = "", speaks: bool) -> Event:
    """Only one that `speaks` has the description and own spans, so that a series is extracted once."""
    title, description = entry.wording
    description = (html_text(description) if _HTML.search(description) else description) if speaks else ""
    details = {
        "When": _in_words(when, entry.length) if when else "",
        "Repeats": repeats,
        "Where": entry.component.text("LOCATION"),
        "Reply": "declined" if _is_declined(entry) else "",
    }
    head = "\n".join([title or "(no title)", *(f"{label}: {value}" for label, value in details.items() if value)])
    text = f"{head}\n\n{description}" if description else head
    offset = len(text) - len(description)
    generated = [Span("pasted", len(title) if speaks else 0, offset)]
    generated += [Span("pasted", offset + found.start(), len(text)) for found in _BOILERPLATE.finditer(description)]
    typed = [Span(kind, offset + start, offset + end) for kind, start, end in prose_spans(description)]
    organiser = entry.component.first("ORGANIZER")
    return Event(
        external_id=external_id,
        thread_id=entry.uid,
        channel="calendar",
        text=text,
        spans=partition(len(text), generated, typed),
        ts=when if isinstance(when, datetime) or when is None else instant(when),
        all_day=when is not None and not isinstance(when, datetime),
        author=address(organiser.value) or calendar_handle(entry.calendar_name),
        author_name=organiser.parameters.get("CN"),
        role="machine" if is_feed(entry.calendar_name) and not organiser.value else None,
        title=title or None,
        line=entry.component.line,
        revised=entry.revised,
    )


def withdrawal(entry: Entry, external_id: str) -> Event:
    """It has no time, so that it shows on no day."""
    return Event(
        external_id=external_id,
        thread_id=entry.uid,
        channel="calendar",
        text="",
        line=entry.component.line,
        withdrawn=True,
        revised=entry.revised,
    )


def _is_declined(entry: Entry) -> bool:
    return any(
        address(attendee.value) == entry.calendar_name.lower()
        and attendee.parameters.get("PARTSTAT", "").upper() == "DECLINED"
        for attendee in entry.component.all("ATTENDEE")
    )


def _in_words(when: When, length: timedelta) -> str:
    if not isinstance(when, datetime):
        # The end of an all-day event is the day after its last.
        until = f" to {when + length - timedelta(days=1):%Y-%m-%d}" if length.days > 1 else ""
        return f"{when:%Y-%m-%d}{until}, all day"
    end = (instant(when) + length).astimezone(when.tzinfo)
    until = f" to {end:%H:%M}" if end.date() == when.date() else f" to {end:%Y-%m-%d %H:%M}"
    return f"{when:%Y-%m-%d %H:%M}{until if length else ''} {when.tzname() or ''}".rstrip()
