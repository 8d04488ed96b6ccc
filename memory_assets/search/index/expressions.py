"""Filters in LanceDB's SQL, which takes no parameters."""

from collections.abc import Iterable
from datetime import date


def one_of(column: str, values: Iterable[str | int]) -> str:
    literals = ", ".join(_quoted(value) if isinstance(value, str) else str(value) for value in values)
    return f"{column} in ({literals})" if literals else "key < 0"


def contains(column: str, text: str) -> str:
    """In any case."""
    return f"strpos(lower({column}), {_quoted(text.lower())}) > 0"


def between(column: str, first: date, last: date) -> str:
    return f"({column} >= date '{first.isoformat()[:10]}' and {column} <= date '{last.isoformat()[:10]}')"


def _quoted(text: str) -> str:
    return "'" + text.encode(errors="replace").decode().replace("'", "''") + "'"
