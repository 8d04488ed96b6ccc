"""Where approved memories go."""

import dagster as dg

from memory_assets.defs.declarations import stage
from memory_assets.defs.partitions import ONE_RUN, SCOPES
from memory_assets.defs.review import approved_memories
from memory_assets.publish.bridges.stages import sync_bridge
from memory_assets.publish.delivery import publish_files
from memory_assets.reports import Report
from memory_assets.search.index.stages import index_claims
from memory_assets.sync.graph import Work


@dg.asset(
    deps=[approved_memories],
    partitions_def=SCOPES,
    backfill_policy=ONE_RUN,
    group_name="publish",
    kinds={"markdown"},
)
@stage
def memory_files(work: Work) -> Report:
    """One MEMORY.md for each scope, and the copies that connected agents load."""
    return publish_files(work.store, work.parts)


def index_asset(facets: dg.AssetsDefinition) -> dg.AssetsDefinition:
    @dg.asset(deps=[approved_memories, *sorted(facets.keys)], group_name="publish", kinds={"lancedb"})
    @stage
    def memory_index(work: Work) -> Report:
        """Approved memories for search, and facets for the owner who asks for that kind."""
        return index_claims(work.store)

    return memory_index


@dg.asset(deps=[approved_memories], output_required=False, group_name="publish", kinds={"python"})
@stage
def mem0(work: Work) -> Report:
    """Approved, non-private memories, mirrored to Mem0. Materialized only if `[mem0]` is configured."""
    return sync_bridge(work.store, "mem0")


@dg.asset(deps=[approved_memories], output_required=False, group_name="publish", kinds={"python"})
@stage
def letta(work: Work) -> Report:
    """Those of the chosen categories, mirrored to a Letta agent. Materialized only if `[letta]` is configured."""
    return sync_bridge(work.store, "letta")
