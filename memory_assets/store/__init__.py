"""Everything that a home keeps: DuckDB behind its locks, migrations, SQL models and the search index."""

from memory_assets.store.database import Store
from memory_assets.store.session import Row, Session

__all__ = ["Row", "Session", "Store"]
