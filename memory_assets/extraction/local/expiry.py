"""The last day of a statement that says how long it holds."""

import re
from datetime import date

from dateutil.relativedelta import SU, relativedelta

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_COUNTS = {"": 1, "two": 2, "couple of": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6}

_UNTIL = re.compile(
    rf"\b(?:until|till|til) (?:the end of |next )?(?:(?P<iso>\d{{4}}-\d\d-\d\d)"
    rf"|(?P<weekday>{'|'.join(_DAYS)})"
    rf"|(?:(?:the )?(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{'|'.join(_MONTHS)})"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>20\d\d))?)\b"
)
_FOR_THE_NEXT = re.compile(rf"\bfor the next (\d\d?|{'|'.join(_COUNTS)}) ?(day|week|month|year)s?\b")
_THIS = re.compile(r"\b(?:for (?:the rest of )?this|the rest of the|until the end of the) (week|month|year)\b")
_OPEN_ENDED = re.compile(r"\b(?:was|were|had|lived|worked|used to|every|always|never|usually)\b")
_CUE = re.compile(r"\b(?:until|till?|the\W+next|(?:this|the)\W+(?:week|month|year))\b", re.IGNORECASE)


def may_expire(text: str) -> bool:
    """Whether any statement in a message could have an expiry. It errs towards yes."""
    return bool(_CUE.search(text))


def expiry(text: str, said: date) -> date | None:
    """None unless the text is clearly temporary: "I lived there until May" is history, and stays true."""
    text = text.lower()
    if _OPEN_ENDED.search(text):
        return None
    try:
        if match := _UNTIL.search(text):
            return _until(match, said)
        if match := _FOR_THE_NEXT.search(text):
            count = _COUNTS.get(match[1]) or int(match[1])
            units = {
                "day": relativedelta(days=1),
                "week": relativedelta(weeks=1),
                "month": relativedelta(months=1),
            }
            return said + units.get(match[2], relativedelta(years=1)) * count
        if match := _THIS.search(text):
            ends = {"week": relativedelta(weekday=SU), "month": relativedelta(day=31)}
            return said + ends.get(match[1], relativedelta(month=12, day=31))
    except (ValueError, OverflowError):  # No such date.
        return None
    return None


def _until(match: re.Match[str], said: date) -> date:
    if match["iso"]:
        return date.fromisoformat(match["iso"])
    if match["weekday"]:
        return said + relativedelta(days=1, weekday=_DAYS.index(match["weekday"]))
    day = int(match["before"] or match["after"] or 31)
    end = said + relativedelta(year=int(match["year"] or said.year), month=_MONTHS.index(match["month"]) + 1, day=day)
    return end if match["year"] or end >= said else end + relativedelta(years=1)
