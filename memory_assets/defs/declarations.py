"""The few words that the assets are declared in, beside Dagster's own."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dagster as dg
from dagster import AssetExecutionContext

from memory_assets.defs.resources import StoreResource
from memory_assets.reports import Report
from memory_assets.store.checks import checks_of
from memory_assets.store.sql_models import sql_models, tables_behind
from memory_assets.sync.graph import Work

TABLE, LINEAGE, PRIORITY = "dagster/table_name", "dagster/column_lineage", "dagster/priority"

Body = Callable[[Work], Report]


def stage(body: Body) -> Callable[..., Iterator[Any]]:
    """Make a function of `Work` the body of an asset. It is run with the asset's checks, by whichever route."""

    def compute(context: AssetExecutionContext, duckdb: StoreResource) -> Iterator[Any]:
        from memory_assets.defs.asset_runs import materialize  # It needs the graph, which is made of these assets.

        yield from materialize(context, duckdb.store)

    compute.__name__, compute.__doc__ = body.__name__, body.__doc__
    vars(compute)["body"] = body
    return compute


def body_of(asset: dg.AssetsDefinition) -> Body:
    body: Body = vars(asset.op.compute_fn.decorated_fn)["body"]  # type: ignore[union-attr]
    return body


def checks(asset: str, key: dg.AssetKey | None = None) -> list[dg.AssetCheckSpec]:
    """The SELECTs in `dbt_like_sql/tests/` and `warnings/` whose file names start with this asset's."""
    return [
        dg.AssetCheckSpec(
            check.name, asset=key or asset.split("/"), description=check.model.description, blocking=check.blocking
        )
        for check in checks_of(asset)
    ]


def table(relation: str) -> dict[str, Any]:
    return {TABLE: relation}


def made_by(model: str) -> dict[str, Any]:
    sql = dg.MetadataValue.md(f"```sql\n{sql_models()[model].sql}```")
    return {"sql": sql, "reads": ", ".join(sorted(tables_behind(model)))}


def lineage(**columns: Sequence[tuple[dg.AssetKey | str, str]]) -> dict[str, Any]:
    """For each of an asset's columns, the assets and columns that it is made from."""
    deps = {name: [dg.TableColumnDep(*source) for source in sources] for name, sources in columns.items()}
    return {LINEAGE: dg.TableColumnLineage(deps)}


def priority(level: int) -> dict[str, int]:
    """Of the assets that could run next, the one with the highest level does."""
    return {PRIORITY: level}
