"""One locked visit to the database."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import duckdb
import orjson

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]


class Session:
    """Runs SQL with `$named` parameters. Values are always bound, never spliced in."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, writable: bool) -> None:
        self.connection = connection
        self.writable = writable

    def execute(self, sql: str, /, **parameters: object) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(sql, parameters or None)

    def rows(self, sql: str, /, **parameters: object) -> list[Row]:
        result = self.execute(sql, **parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, values, strict=True)) for values in result.fetchall()]

    def row(self, sql: str, /, **parameters: object) -> Row | None:
        return next(iter(self.rows(sql, **parameters)), None)

    def column(self, sql: str, /, **parameters: object) -> list[Any]:
        return [values[0] for values in self.execute(sql, **parameters).fetchall()]

    def pairs(self, sql: str, /, **parameters: object) -> dict[Any, Any]:
        """A two-column result as a mapping."""
        return dict(self.execute(sql, **parameters).fetchall())

    def value(self, sql: str, /, **parameters: object) -> Any:
        return next(iter(self.column(sql, **parameters)), None)

    def frame(self, sql: str, /, **parameters: object) -> "pl.DataFrame":
        frame: pl.DataFrame = self.connection.sql(sql, params=parameters or None).pl()
        return frame

    def insert(self, table: str, rows: Iterable[Mapping[str, object]]) -> None:
        """Append rows that all have the same keys."""
        self.insert_packed(table, [pack(row) for row in rows])

    def insert_packed(self, table: str, rows: Sequence[str]) -> None:
        """Append rows from `pack`, as one JSON document that DuckDB casts to the table's types, nested ones too."""
        if not rows:
            return
        types = {name: kind for name, kind, *_ in self.execute(f"describe {table}").fetchall()}
        shape = orjson.dumps([{name: types[name] for name in orjson.loads(rows[0])}]).decode()
        self.execute(
            f"insert into {table} by name select r.* from (select unnest(from_json_strict($rows, '{shape}')) as r)",
            rows=f"[{','.join(rows)}]",
        )

    def get_meta(self, key: str) -> str | None:
        value: str | None = self.value("select value from meta where key = $key", key=key)
        return value

    def set_meta(self, key: str, value: str | None) -> None:
        self.execute("delete from meta where key = $key", key=key)
        if value is not None:
            self.execute("insert into meta values ($key, $value)", key=key, value=value)


def json_list(values: Iterable[object]) -> str:
    """A list as one parameter, to be cast with `::json::text[]`. DuckDB binds long Python lists slowly."""
    return orjson.dumps(list(values)).decode()


def pack(row: Mapping[str, object]) -> str:
    """A row as JSON, which DuckDB reads far faster than it binds Python values."""
    return orjson.dumps(row, default=_plain, option=orjson.OPT_NON_STR_KEYS).decode()


def _plain(value: Any) -> object:
    return value.model_dump() if hasattr(value, "model_dump") else str(value)
