"""The stages of the bridges."""

from memory_assets.publish.agents import connections, hook
from memory_assets.publish.bridges.letta import letta_bridge
from memory_assets.publish.bridges.mem0 import mem0_bridge
from memory_assets.publish.bridges.mirror import Bridge, outstanding, reconcile
from memory_assets.reports import Report
from memory_assets.store import Store, dirty


def refresh_bridges(store: Store) -> None:
    """Mark each bridge that is newly configured or behind, and try again a rule file that could not be written."""
    bridges = _configured(store)
    with store.read() as db:
        behind = [name for name in bridges.keys() - dirty.assets(db) if outstanding(db, bridges[name])]
        failed = db.get_meta(connections.WAITING)
    for name in behind:
        with store.write() as db:
            dirty.mark(db, name)
    if failed or not all((store.home.path / name).exists() for name in (hook.INDEX, hook.APPROVED)):
        refresh_connections(store)


def refresh_connections(store: Store) -> None:
    connections.refresh(store)


def sync_mem0(store: Store) -> Report:
    return _sync(store, "mem0")


def sync_letta(store: Store) -> Report:
    return _sync(store, "letta")


def _sync(store: Store, name: str) -> Report:
    bridge = _configured(store).get(name)
    return reconcile(store, bridge) if bridge else Report()


def _configured(store: Store) -> dict[str, Bridge]:
    settings = store.settings
    bridges = (
        settings.mem0 and mem0_bridge(store.home, settings.mem0),
        settings.letta and letta_bridge(settings.letta),
    )
    return {bridge.name: bridge for bridge in bridges if bridge}
