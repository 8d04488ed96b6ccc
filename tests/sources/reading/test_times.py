from datetime import UTC, datetime

import pytest

from memory_assets.errors import InvalidInputError
from memory_assets.sources.reading.times import is_date_only, parse_time


@pytest.mark.parametrize(
    "value",
    [
        *("2025-03-14T09:30:00Z", "2025-03-14 09:30", "2025-03-14t10:30:00+0100", "2025/03/14 09:30"),
        *("14.03.2025 09:30", "14/03/2025 09:30", "3/14/25 9:30 AM", "20250314093000", "2025年3月14日 09:30"),
        *("Fri, 14 Mar 2025 04:30:00 EST", "Friday, Mar 14, 2025, 2:30 AM (UTC-7)"),
        *(1741944600, "1741944600.0", 1741944600000, 1741944600000000, 1741944600000000000),
    ],
)
def test_spellings_of_one_moment_agree(value):
    assert parse_time(value) == datetime(2025, 3, 14, 9, 30, tzinfo=UTC)
    assert not is_date_only(value)


@pytest.mark.parametrize("value", ["2025-03-04", "4 March 2025", "04.03.2025", "20250304", "2025/03/04"])
def test_a_day_alone_is_known_as_one(value):
    assert (parse_time(value), is_date_only(value)) == (datetime(2025, 3, 4, tzinfo=UTC), True)


@pytest.mark.parametrize("value", ["01/02/2024", "1-2-24 10:00", "14 March 2025 09:30 IST"])
def test_ambiguity_is_named(value):
    with pytest.raises(InvalidInputError, match="ambiguous"):
        parse_time(value)


@pytest.mark.parametrize("value", ["", "yesterday", "March 14", "09:30", "2025-02-30", True, 1e300, [2025, 3, 14]])
def test_nothing_is_filled_in_or_guessed(value):
    with pytest.raises(InvalidInputError, match="not a date"):
        parse_time(value)
