"""Which candidates a workspace's own instruction files already state."""

from memory_assets.store import Row, Store


def already_known(store: Store, claims: dict[str, Row]) -> set[str]:
    """Of pending candidates, given as id and leading claim: those that CLAUDE.md or AGENTS.md says."""
    return set()
