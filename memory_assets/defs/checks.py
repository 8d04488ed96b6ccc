"""Each SELECT in `dbt_like_sql/tests/` is a blocking check on the asset that its file name starts with."""

import dagster as dg

from memory_assets.defs.resources import StoreResource
from memory_assets.store.sql_models import SqlModel, sql_tests


def sql_checks() -> list[dg.AssetChecksDefinition]:
    return [_check(test) for test in sql_tests().values()]


def _check(test: SqlModel) -> dg.AssetChecksDefinition:
    asset, _, name = test.name.partition("__")

    @dg.asset_check(asset=asset, name=name, description=test.description, blocking=True)
    def check(duckdb: StoreResource) -> dg.AssetCheckResult:
        with duckdb.store.read() as db:
            offending = db.column(test.sql)
        return dg.AssetCheckResult(passed=not offending, metadata={"offending": len(offending), "ids": offending[:20]})

    return check
