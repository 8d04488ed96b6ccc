"""The assets of one home."""

from dataclasses import dataclass
from datetime import date

import dagster as dg

from memory_assets.defs import extract, ingest, lessons, publish, recall, review
from memory_assets.defs.partitions import DAYS, days_from
from memory_assets.facets.analysis_types import AnalysisType, analysis_types
from memory_assets.publish.bridges.stages import bridges_off
from memory_assets.store import Store
from memory_assets.sync.ledger import first_days


@dataclass(frozen=True)
class Shape:
    """All that the definitions take from the home. When it changes, a running Dagster has to reload them."""

    first_day: date
    zone: str
    types: tuple[AnalysisType, ...]
    off: tuple[str, ...]
    """The bridges that are not configured."""

    @classmethod
    def of(cls, store: Store) -> "Shape":
        return cls(first_days(store)[0], store.zone.key, tuple(analysis_types(store)), bridges_off(store))


def declared_assets(types: tuple[AnalysisType, ...]) -> list[dg.AssetsDefinition]:
    facets = extract.facet_assets(types)
    modules = (ingest, extract, lessons, review, publish, recall)
    found = (value for module in modules for value in vars(module).values())
    fixed = {id(value): value for value in found if isinstance(value, dg.AssetsDefinition)}.values()
    return [*fixed, facets, review.queue_asset(facets), publish.index_asset(facets)]


def all_assets(shape: Shape) -> list[dg.AssetsDefinition]:
    """A bridge that is off is shown, but cannot be materialized: a backfill would count it as failed."""
    days = days_from(shape.first_day, shape.zone)

    def on_the_homes_days(spec: dg.AssetSpec) -> dg.AssetSpec:
        return spec.replace_attributes(partitions_def=days) if spec.partitions_def is DAYS else spec

    return [
        dg.AssetsDefinition(specs=list(asset.specs))
        if asset.op.name in shape.off
        else asset.map_asset_specs(on_the_homes_days)
        for asset in declared_assets(shape.types)
    ]
