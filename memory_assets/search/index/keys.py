"""A passage's key says where it stands: shelf, thread and position, from the high bits down.

So the neighbours of a passage are `key - 1` and `key + 1`, and one day is one range of keys. A shelf is a day
of events, or all memories, or all facets. Threads whose hashes collide on one shelf merely count as one.
"""

from datetime import date

POSITION_BITS = 23
THREAD_BITS = 20
SHELF_SIZE = 1 << (THREAD_BITS + POSITION_BITS)

MEMORY_SHELF = 0
FACET_SHELF = 1
FIRST_DAY = date(1000, 1, 1)


def shelf_of(day: date) -> int:
    return (day - FIRST_DAY).days


def thread_of(key: int) -> int:
    return key >> POSITION_BITS


def position_of(key: int) -> int:
    return key & ((1 << POSITION_BITS) - 1)
