"""What has happened to the published files since they were written, noticed at the start of a sync."""

from memory_assets.journal.stages import follow_rejections
from memory_assets.publish.agents import connections
from memory_assets.publish.agents.hooks.files import PREPARED
from memory_assets.publish.hand_edits import capture_edits
from memory_assets.store import Store, dirty


def refresh_files(store: Store) -> None:
    """Mark what hand edits, lost files, the date, the settings and rejections have left out of date.

    Every sync starts with this, so when nothing has changed it only reads.
    """
    capture_edits(store)
    follow_rejections(store)
    settings = store.settings.synthesis
    with store.read() as db:
        expired = db.value("select count(distinct candidate_id) from decisions, stg_today where expires < day")
        paths = db.column("select distinct path from rendered_files")
        recorded = db.pairs("select key, value from meta")
        is_due = "memory_files" in dirty.assets(db)
    # `stale_memories` reads `revisit_after_days` from here.
    current = {"expired": expired, **settings.model_dump()}
    changed = {key: str(value) for key, value in current.items() if recorded.get(key) != str(value)}
    is_lost = not is_due and not all((store.home.memory / path).exists() for path in paths)
    if changed or is_lost:
        with store.write() as db:
            for key, value in changed.items():
                db.set_meta(key, value)
            if paths:
                dirty.memory_files_changed(db)
            if "expired" in changed and expired:
                dirty.decisions_changed(db)
    # A rule file that could not be written is tried again.
    if recorded.get(connections.WAITING) or not all((store.home.path / name).exists() for name in PREPARED):
        connections.refresh(store)
