"""Discord's ids, which hold the time at which they were made."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(2015, 1, 1, tzinfo=UTC)


def snowflake_time(snowflake: str) -> datetime | None:
    if not (snowflake.isascii() and snowflake.isdigit() and 15 <= len(snowflake) <= 20):
        return None
    return _EPOCH + timedelta(milliseconds=int(snowflake) >> 22)
