"""The days and the subject that a timeline covers."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from memory_assets.errors import InvalidInputError
from memory_assets.retrieval.search.dates import find_period
from memory_assets.retrieval.terms import patterns

_REMEDY = "Write a day as 2026-03-14, a length as 7d, 2w, 3m or 1y, or a period such as yesterday or `May 2026`."
_UNITS = {
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}


@dataclass(frozen=True)
class Window:
    since: date
    until: date
    terms: list[str]
    workspace: str | None

    @classmethod
    def checked(
        cls, since: date | str | None, until: date | str | None, topic: str | None, workspace: str | None, today: date
    ) -> "Window":
        """From what a caller typed. Without a start it is a week long, or with a topic the whole history."""
        terms = patterns(topic or "")
        if topic and topic.strip() and not terms:
            raise InvalidInputError("The topic has no words.", "Give some, or leave it out.")
        last = today if until is None else _days(until, today, today)[1]
        first = date.min if since is None and terms else _days("7d" if since is None else since, last, today)[0]
        if first > last:
            raise InvalidInputError(f"The first day, {first}, is after the last, {last}.", "Give a later last day.")
        return cls(first, last, terms, workspace)


def _days(typed: date | str, last: date, today: date) -> tuple[date, date]:
    """The first and last day of what was typed. A length is counted back from `last`, which it includes."""
    if isinstance(typed, date):
        day = typed.date() if isinstance(typed, datetime) else typed
        return day, day
    words = str(typed).strip().lower()
    if length := re.fullmatch(r"([1-9][0-9]{0,8}) ?([dwmy])", words):
        try:
            day = last - _UNITS[length[2]] * int(length[1]) + timedelta(1)
        except (OverflowError, ValueError):
            day = date.min
        return day, day
    try:
        return (day := date.fromisoformat(words)), day
    except ValueError:
        period = find_period(words, today)
    if not period or period.words != words:
        raise InvalidInputError(f"{typed!r} is not a day.", _REMEDY)
    return next((days for days in period.ranges if days[0] <= today), period.ranges[0])
