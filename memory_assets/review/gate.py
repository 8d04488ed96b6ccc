"""`decisions` and `approved_memories`. The owner writes one and the other is a view, so their stages only count."""

from collections import Counter

from memory_assets.reports import Report
from memory_assets.store import Store


def count_decisions(store: Store) -> Report:
    with store.read() as db:
        return Report(counts=Counter(db.pairs("select action, count(*) from decisions group by action")))


def count_memories(store: Store) -> Report:
    with store.read() as db:
        return Report(counts=Counter(memories=db.value("select count(*) from memories")))
