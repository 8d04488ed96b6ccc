"""The one setting of the C allocator that a long import needs."""

import ctypes
import platform

from memory_assets.store import Store

MANY_EVENTS = 250_000
"""Past this, memory matters more than the time that it takes to hand it back."""

_M_MMAP_THRESHOLD = -3
_LARGE_BYTES = 512 << 10


def suit_allocator_to(store: Store) -> None:
    """With many events to store or derive from, have this process return large blocks to the system as they are freed.

    Left alone, glibc raises its threshold for that up to 32 MB. The buffers of DuckDB and LanceDB then stay in the
    heaps of their many threads, and over a million events the process grows to nearly twice what it uses.
    """
    with store.read() as db:
        events = db.value("select (select count(*) from inbox) + (select count(*) from event_log)")
    if events > MANY_EVENTS and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
