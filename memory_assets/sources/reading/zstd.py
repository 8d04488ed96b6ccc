"""A Zstandard file as the stream that it unpacks to, within the expansion limit."""

import io
from typing import IO, Any

import zstandard

from memory_assets.errors import InvalidInputError
from memory_assets.sources.reading.limits import check_expansion


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: IO[bytes], size: int) -> None:
        self._reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        self._packed_size = size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._reader.readinto(buffer)
        except zstandard.ZstdError:
            raise InvalidInputError("The compressed file is damaged.", "Restore it from a backup.") from None
        check_expansion(self._packed_size, self._reader.tell())
        return count


def unpacked(packed: IO[bytes], size: int) -> IO[bytes]:
    return io.BufferedReader(_Unpacked(packed, size))
