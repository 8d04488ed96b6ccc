"""The store as a Dagster resource."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dagster_duckdb import DuckDBResource
from duckdb import DuckDBPyConnection

from memory_assets.config import Home
from memory_assets.store import Store


class StoreResource(DuckDBResource):
    """The home's DuckDB file, reached through the same locks as every other process uses."""

    @property
    def store(self) -> Store:
        return Store(Home(Path(self.database).parent))

    @contextmanager
    def get_connection(self) -> Iterator[DuckDBPyConnection]:
        with self.store.write() as db:
            yield db.connection
