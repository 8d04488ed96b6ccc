"""The assets, what each is made from, and the phases that a sync runs them in."""

from dataclasses import dataclass

from memory_assets.errors import InvalidInputError

UPSTREAM: dict[str, tuple[str, ...]] = {
    "source_files": (),
    "raw_events": ("source_files",),
    "thread_chunks": ("raw_events",),
    "daily_chunks": ("raw_events",),
    "keyword_index": ("thread_chunks",),
    "checkpoints": ("thread_chunks",),
    "facets": ("thread_chunks", "daily_chunks"),
    "memory_queue": ("facets",),
    "approved_memories": ("memory_queue",),
    "memory_files": ("approved_memories",),
    "memory_index": ("approved_memories",),
    "mem0": ("approved_memories",),
    "letta": ("approved_memories",),
    "daily_summaries": ("daily_chunks",),
    "weekly_summaries": ("daily_summaries",),
    "embeddings": ("keyword_index",),
}


@dataclass(frozen=True)
class Phase:
    """Assets that run together. A run's range is fixed at launch, so each phase finds the next one's work."""

    name: str
    assets: tuple[str, ...]
    daily: bool = False


PHASES = (
    Phase("scan", ("source_files",)),
    Phase(
        "days",
        ("raw_events", "thread_chunks", "daily_chunks", "keyword_index", "checkpoints", "facets"),
        True,
    ),
    Phase("queue", ("memory_queue",)),
    Phase("publish", ("approved_memories", "memory_files", "memory_index", "mem0", "letta")),
    Phase("journal", ("daily_summaries", "weekly_summaries"), True),
    # Last, because it is by far the slowest and everything else is usable without it.
    Phase("vectors", ("embeddings",), True),
)
PHASE = {phase.name: phase for phase in PHASES}
DAILY = frozenset(asset for phase in PHASES if phase.daily for asset in phase.assets)


def downstream(asset: str) -> list[str]:
    return [name for name, parents in UPSTREAM.items() if asset in parents]


def needed_for(asset: str) -> frozenset[str]:
    """An asset and all that it is made from. `facets/<type>` counts as `facets`."""
    name = asset.partition("/")[0]
    if name not in UPSTREAM:
        raise InvalidInputError(f"There is no asset {asset!r}.", f"Use one of: {', '.join(UPSTREAM)}.")
    return frozenset({name}).union(*map(needed_for, UPSTREAM[name]))
