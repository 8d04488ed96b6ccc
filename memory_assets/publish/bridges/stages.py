"""`mem0` and `letta`: the stages of the bridges."""

from memory_assets.publish.bridges.letta import letta_bridge
from memory_assets.publish.bridges.mem0 import mem0_bridge
from memory_assets.publish.bridges.mirror import Bridge, outstanding, reconcile
from memory_assets.reports import Report
from memory_assets.store import Store, dirty

BRIDGES = ("mem0", "letta")


def refresh_bridges(store: Store) -> None:
    """Mark each bridge that is newly configured or behind."""
    if not (bridges := _configured(store)):
        return
    with store.read() as db:
        behind = [name for name in bridges.keys() - dirty.assets(db) if outstanding(db, bridges[name])]
    for name in behind:
        with store.write() as db:
            dirty.bridge_is_behind(db, name)


def sync_bridge(store: Store, name: str) -> Report:
    bridge = _configured(store).get(name)
    return reconcile(store, bridge) if bridge else Report(is_off=True)


def _configured(store: Store) -> dict[str, Bridge]:
    settings = store.settings
    bridges = (
        settings.mem0 and mem0_bridge(store.home, settings.mem0),
        settings.letta and letta_bridge(settings.letta),
    )
    return {bridge.name: bridge for bridge in bridges if bridge}
