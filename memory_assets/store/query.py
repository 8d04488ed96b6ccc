"""The owner's own SQL, on a connection that can neither write nor reach other files."""

import duckdb

from memory_assets.errors import InvalidInputError
from memory_assets.store.attachments import attach, connect
from memory_assets.store.database import Store
from memory_assets.store.session import Row, Session

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def run_query(store: Store, query: str) -> list[Row]:
    with store.file_access(shared=True), connect(store.home) as connection:
        try:
            connection.execute(
                f"""{attach(store.home.database, "home", writable=False)}; use home;
                    set enable_external_access = false; set lock_configuration = true"""
            )
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise InvalidInputError("Only one read-only SELECT is allowed.", "Use the commands to change things.")
            return Session(connection, writable=False).rows(query)
        except duckdb.Error as error:
            raise InvalidInputError(f"The query failed: {error}", "\n`show tables` lists the relations.") from None
