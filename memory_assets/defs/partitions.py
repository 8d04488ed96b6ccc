"""Days and scopes."""

from datetime import date

import dagster as dg

from memory_assets.store import Store
from memory_assets.sync.plan import first_day

RANGE_START = "dagster/asset_partition_range_start"
RANGE_END = "dagster/asset_partition_range_end"

scopes = dg.DynamicPartitionsDefinition(name="scope")


def daily_partitions(store: Store) -> dg.DailyPartitionsDefinition:
    # Without the offset, today would not be a partition until tomorrow.
    return dg.DailyPartitionsDefinition(start_date=first_day(store).isoformat(), timezone=store.zone.key, end_offset=1)


def days_of(context: dg.AssetExecutionContext) -> list[date]:
    return [date.fromisoformat(key) for key in context.partition_keys]
