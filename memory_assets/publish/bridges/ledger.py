"""What a bridge remembers: the id map, and the log for the audit trail."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from memory_assets.models import Frozen
from memory_assets.store import Session

Action = Literal["add", "update", "delete"]
DONE = "done"


class Mapped(Frozen):
    """What the other side holds for one memory."""

    remote_ids: tuple[str, ...] = ()
    digest: str | None = None
    """Of the entry as it was delivered. None while a call is under way, and after one that was cut short."""
    settles_at: datetime | None = None
    """Until then, an entry that cannot be found may still be on its way."""


class BridgeChange(Frozen):
    time: datetime
    bridge: str
    action: Action
    memory_id: str
    outcome: str
    """`done`, or `waiting: ` and the reason."""


def id_map(db: Session, bridge: str, target: str) -> dict[str, Mapped]:
    rows = db.rows("from bridge_entries where bridge = $bridge and target = $target", bridge=bridge, target=target)
    return {row["memory_id"]: Mapped(**row) for row in rows}


def set_mapped(db: Session, bridge: str, target: str, memory_id: str, mapped: Mapped | None) -> None:
    key = {"bridge": bridge, "target": target, "memory_id": memory_id}
    db.execute(
        "delete from bridge_entries where bridge = $bridge and target = $target and memory_id = $memory_id", **key
    )
    if mapped:
        db.insert("bridge_entries", [key | mapped.model_dump()])


def log(db: Session, bridge: str, changes: Mapping[str, Action], outcome: str) -> None:
    """Note what became of these changes. A long outage is logged once for each, not at every sync."""
    latest = db.pairs(
        """select memory_id, arg_max([action, outcome], seq) from bridge_log
           where bridge = $bridge and memory_id in $ids group by memory_id""",
        bridge=bridge,
        ids=list(changes),
    )
    db.insert(
        "bridge_log",
        (
            {"bridge": bridge, "action": action, "memory_id": id_, "outcome": outcome}
            for id_, action in changes.items()
            if outcome == DONE or latest.get(id_) != [action, outcome]
        ),
    )


def read_log(db: Session, memory_id: str | None, limit: int | None) -> list[BridgeChange]:
    rows = db.rows(
        "from bridge_log where starts_with(memory_id, $id) order by seq desc limit $limit",
        id=memory_id or "",
        limit=limit,
    )
    return [BridgeChange(**row) for row in rows]
