"""The entries that share a UID, as events: a master with its exceptions and overrides applied."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from memory_assets.errors import InvalidInputError
from memory_assets.models import Event, Problem, Skipped
from memory_assets.sources.calendar.entries import Entry, occurrence, withdrawal
from memory_assets.sources.calendar.recurrence import Rule
from memory_assets.sources.calendar.times import Clock, When, aligned, instant
from memory_assets.sources.kind import Record

MAX_OCCURRENCES = 1000
WINDOW = timedelta(days=3653)
"""How far back a series is expanded from its latest occurrence."""
_LOOKAHEAD = timedelta(days=400)
"""Past the horizon, for the first occurrence of a series whose earlier ones were all moved or cancelled."""


def series_records(entries: list[Entry], clock: Clock, horizon: datetime) -> Iterator[Record]:
    by_sequence = sorted(entries, key=lambda entry: entry.sequence)
    master = next((entry for entry in reversed(by_sequence) if entry.replaces is None), None)
    start = master.start if master else None
    overrides = {
        _slot(aligned(entry.replaces, start) if start else entry.replaces): entry
        for entry in by_sequence
        if entry.replaces
    }
    spoken = set()
    if master and start:
        for record in _expanded(master, start, overrides, clock, horizon):
            if isinstance(record, Event) and record.external_id == master.uid and not record.withdrawn:
                spoken.add(master.wording)
            yield record
    elif master:
        yield (
            withdrawal(master, master.uid) if master.is_cancelled else occurrence(master, master.uid, None, speaks=True)
        )
    for slot, override in sorted(overrides.items()):
        external_id = f"{override.uid}/{slot}"
        if override.is_cancelled or (master and master.is_cancelled):
            yield withdrawal(override, external_id)
        else:
            yield occurrence(override, external_id, override.start, speaks=override.wording not in spoken)
            spoken.add(override.wording)


def _slot(when: When) -> str:
    """What names an occurrence, wherever it is moved and in whichever zone it is written."""
    return f"{instant(when):%Y%m%dT%H%M%SZ}" if isinstance(when, datetime) else f"{when:%Y%m%d}"


def _expanded(
    master: Entry, start: When, overrides: dict[str, Entry], clock: Clock, horizon: datetime
) -> Iterator[Record]:
    """The first occurrence that takes place as planned stands for the series, under the series' own id."""
    planned = {_slot(start): start}
    excluded: set[str] = set()
    rules: list[Rule] = []
    try:
        excluded = set(_listed(master, "EXDATE", start, clock))
        planned |= _listed(master, "RDATE", start, clock)
        rules = [Rule(rule.value, start) for rule in master.component.all("RRULE") if rule.value.strip()]
        planned |= {_slot(when): when for rule in rules for when in rule.occurrences(horizon + _LOOKAHEAD)}
    except (InvalidInputError, ValueError, TypeError, LookupError, OverflowError):
        yield Problem(
            cause="An event's repetition cannot be read, so only its listed dates were.",
            remedy="Correct its RRULE, RDATE or EXDATE.",
            line=master.component.line,
        )
    slots = sorted(planned.keys() - excluded - overrides.keys())
    yield from (withdrawal(master, f"{master.uid}/{slot}") for slot in sorted(excluded - overrides.keys()))
    ranges = [(slot, entry) for slot, entry in sorted(overrides.items()) if entry.changes_later_ones]
    shown = {slot: _as_changed(master, slot, planned[slot], ranges) for slot in slots}

    if shown and shown[slots[0]][0] is master and not master.is_cancelled:
        first = slots.pop(0)
        repeats = "; ".join(map(str, rules)) or ("on set dates" if slots else "")
        yield occurrence(master, master.uid, planned[first], repeats=repeats, speaks=True)
        if first != _slot(start):
            yield withdrawal(master, f"{master.uid}/{first}")  # An older export showed it under this id.
    else:
        yield withdrawal(master, master.uid)

    slots = [slot for slot in slots if instant(planned[slot]) <= horizon]
    due = [slot for slot in slots[-MAX_OCCURRENCES:] if instant(planned[slots[-1]]) - instant(planned[slot]) <= WINDOW]
    if len(due) < len(slots):
        yield Skipped(reason="old occurrence of a long series", count=len(slots) - len(due))
    for slot in due:
        entry, when = shown[slot]
        external_id = f"{master.uid}/{slot}"
        is_cancelled = entry.is_cancelled or master.is_cancelled
        yield (withdrawal(entry, external_id) if is_cancelled else occurrence(entry, external_id, when, speaks=False))


def _listed(master: Entry, name: str, start: When, clock: Clock) -> dict[str, When]:
    zone = start.tzinfo if isinstance(start, datetime) else None
    times = (aligned(when, start) for given in master.component.all(name) for when in clock.times(given, zone))
    return {_slot(when): when for when in times}


def _as_changed(master: Entry, slot: str, when: When, ranges: list[tuple[str, Entry]]) -> tuple[Entry, When]:
    """An occurrence under the last "this and all later ones" override before it."""
    for since, entry in reversed(ranges):
        if since < slot and entry.start and entry.replaces:
            return entry, when + (instant(entry.start) - instant(entry.replaces))
    return master, when
