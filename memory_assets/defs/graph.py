"""The order of a sync, derived from the assets' declarations."""

from collections.abc import Mapping
from functools import lru_cache
from graphlib import TopologicalSorter

import dagster as dg

from memory_assets.defs.assets import declared_assets
from memory_assets.defs.declarations import PRIORITY, body_of
from memory_assets.defs.partitions import DAYS
from memory_assets.facets.analysis_types import AnalysisType, analysis_types
from memory_assets.store import Store
from memory_assets.sync.graph import Graph, Output, Stage


class AssetGraph(Graph):
    """The stages, with the declarations that they were derived from."""

    def __init__(self, types: tuple[AnalysisType, ...]) -> None:
        self.assets = {stage_name(asset): asset for asset in declared_assets(types)}
        self.specs = {spec.key.to_user_string(): spec for asset in self.assets.values() for spec in asset.specs}
        names = {key: name for name, asset in self.assets.items() for key in asset.keys}
        stages = {name: _stage(name, asset, names) for name, asset in self.assets.items()}
        sorter = TopologicalSorter({name: stage.upstream for name, stage in stages.items()})
        sorter.prepare()
        ready: list[str] = []
        while ready := sorted([*ready, *sorter.get_ready()], key=self._turn):
            name = ready.pop(0)
            self[name] = stages[name]
            sorter.done(name)

    def _turn(self, name: str) -> tuple[int, int]:
        return -int(self.assets[name].op.tags.get(PRIORITY, 0)), list(self.assets).index(name)


_graph_for = lru_cache(maxsize=4)(AssetGraph)


def asset_graph(store: Store) -> AssetGraph:
    return _graph_for(tuple(analysis_types(store)))


def stage_name(asset: dg.AssetsDefinition) -> str:
    return asset.op.name if asset.can_subset else asset.key.to_user_string()


def _stage(name: str, asset: dg.AssetsDefinition, names: Mapping[dg.AssetKey, str]) -> Stage:
    outputs = {
        spec.key.to_user_string(): Output(
            spec.code_version,
            {credit: spec.metadata[credit] for credit in ("prompt", "model") if credit in spec.metadata},
        )
        for spec in asset.specs
    }
    upstream = frozenset(names[key] for key in asset.dependency_keys)
    return Stage(name, body_of(asset), upstream, asset.partitions_def is DAYS, outputs)
