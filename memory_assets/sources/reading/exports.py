"""Exports whose files are read one by one, zipped or not, each with access to the files around it."""

import io
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from memory_assets.models import Event, Problem
from memory_assets.sources.kind import Record
from memory_assets.sources.reading.archive import Member, is_zip, open_archive, walk
from memory_assets.sources.reading.failures import UNREADABLE, in_member, reports_failures
from memory_assets.sources.reading.text import clean, is_line_based, peek, text_stream


@dataclass(frozen=True)
class Part:
    """One file of an export. Two are equal while the file is unchanged, so a part can key a cache."""

    path: PurePosixPath
    """Where it lies in its zip, or on disk."""
    stamp: tuple[object, ...]
    member: Member = field(compare=False)
    beside: Callable[[str], "Part | None"] = field(compare=False)
    """Another file, by a path from this one's folder such as `../users.json`, in any letter case."""

    def head(self) -> bytes:
        """Its first bytes, in UTF-8 if it was saved as UTF-16; none if it cannot be opened."""
        with suppress(*UNREADABLE), self.member.open() as stream:
            return narrow(stream).read(4096).removeprefix(b"\xef\xbb\xbf")
        return b""


@dataclass(frozen=True)
class Export:
    """The `files`, `read` and `detect` of a format, given which parts are its own and how to read one."""

    wants: Callable[[Part], bool]
    read_part: Callable[[Part], Iterable[Record]]

    def files(self, root: Path) -> Iterator[Path]:
        """A file that was named by itself is always read, so that what is wrong with it gets reported."""
        for file in walk(root):
            with suppress(OSError):
                if file == root or file.suffix.lower() == ".zip" or self.wants(_on_disk(root, file)):
                    yield file

    @reports_failures
    def read(self, root: Path, file: Path) -> Iterator[Record]:
        read_part = reports_failures(self.read_part)
        if not is_zip(file):
            yield from read_part(_on_disk(root, file))
            return
        for part in filter(self.wants, _zipped(file)):
            yield from (_within(part, record) for record in read_part(part))

    def parts(self, root: Path) -> Iterator[Part]:
        """Every wanted part that can be opened, for a look at the whole export."""
        for file in walk(root):
            with suppress(*UNREADABLE):
                is_packed = (file == root or file.suffix.lower() == ".zip") and is_zip(file)
                yield from filter(self.wants, _zipped(file) if is_packed else [_on_disk(root, file)])

    def events(self, root: Path) -> Iterator[Event]:
        records = (record for part in self.parts(root) for record in reports_failures(self.read_part)(part))
        return (record for record in records if isinstance(record, Event))

    def detect(self, root: Path) -> bool:
        return any(self.parts(root))


class Utf8Stream(io.RawIOBase):
    """A text file in any encoding as UTF-8 bytes, for parsers that take nothing else."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._text = text_stream(stream)
        self._pending = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pending or self._text.read(len(buffer)).encode("utf-8", "replace")
        data, self._pending = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def narrow(stream: IO[bytes]) -> IO[bytes]:
    """A stream in which ASCII is ASCII and lines have an LF, for formats that are split before decoding."""
    return stream if is_line_based(peek(stream)) else io.BufferedReader(Utf8Stream(stream))


def _on_disk(root: Path, file: Path) -> Part:
    def beside(relative: str) -> Part | None:
        wanted = Path(posixpath.normpath(file.absolute().parent / relative))
        with suppress(OSError, StopIteration):
            if not wanted.is_file():
                wanted = next(path for path in wanted.parent.iterdir() if path.name.lower() == wanted.name)
            return _on_disk(wanted, wanted)
        return None

    stat = file.stat()
    name = file.name if file == root else file.relative_to(root).as_posix()
    member = Member(clean(name), stat.st_size, lambda: file.open("rb"))
    return Part(PurePosixPath(clean(file.absolute().as_posix())), (stat.st_size, stat.st_mtime_ns), member, beside)


def _zipped(file: Path) -> Iterator[Part]:
    stat = file.stat()
    with open_archive(file) as members:
        by_name = {member.name.lower(): member for member in members}

        def part(member: Member) -> Part:
            def beside(relative: str) -> Part | None:
                found = by_name.get(posixpath.normpath(member.key.parent / relative))
                return part(found) if found else None

            return Part(PurePosixPath(member.name), (file, stat.st_size, stat.st_mtime_ns), member, beside)

        yield from map(part, members)


def _within(part: Part, record: Record) -> Record:
    if isinstance(record, Problem):
        return in_member(part.member.name, record)
    return record.model_copy(update={"line": None}) if isinstance(record, Event) else record
