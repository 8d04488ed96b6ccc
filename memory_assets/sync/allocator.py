"""The one setting of the C allocator that a long import needs."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3
_LARGE_BYTES = 512 << 10


def give_back_large_blocks() -> None:
    """Have this process return large blocks to the system as they are freed.

    Left alone, glibc raises its threshold for that up to 32 MB. The buffers of DuckDB and LanceDB then stay in the
    heaps of their many threads, and over a million events the process grows to nearly twice what it uses.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
