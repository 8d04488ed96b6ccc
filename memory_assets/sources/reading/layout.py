"""Finding, recognising and reading the JSON files of a format, in a folder, in a zip or alone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath

from memory_assets.models import Problem
from memory_assets.sources.kind import Record
from memory_assets.sources.reading.archive import Member, is_zip, open_archive, walk
from memory_assets.sources.reading.failures import UNREADABLE, in_member, reports_failures
from memory_assets.sources.reading.fields import Object
from memory_assets.sources.reading.json_records import JsonRecord, json_records
from memory_assets.sources.reading.text import clean
from memory_assets.sources.reading.zstd import unpacked

_FILES_SNIFFED = 20
_RECORDS_SNIFFED = 25


@dataclass(frozen=True)
class Layout:
    """Gives a `SourceKind` its `files`, `read` and `detect`."""

    wanted: Callable[[PurePosixPath], bool]
    """Whether a lower-case path below the root is one of the format's files. A file given alone always is."""
    recognises: Callable[[Object], bool]
    """Whether a record can only be of this format."""
    read_member: Callable[[Member], Iterable[Record]]

    def files(self, root: Path) -> Iterator[Path]:
        for path in walk(root):
            if path == root or self.wanted(_key(root, path)) or (path.parent == root and self._is_wanted_zip(path)):
                yield path

    @reports_failures
    def read(self, root: Path, file: Path) -> Iterator[Record]:
        zipped = is_zip(file)
        for member in self._members(file):
            for record in reports_failures(self.read_member)(member):
                yield in_member(member.name, record) if zipped and isinstance(record, Problem) else record

    def detect(self, root: Path) -> bool:
        return any(map(self._holds_format, islice(self.files(root), _FILES_SNIFFED)))

    def _members(self, file: Path) -> Iterator[Member]:
        with open_archive(file) as members:
            if is_zip(file):
                yield from (member for member in members if self.wanted(member.key))
            else:
                yield from (replace(member, name=clean(file.absolute().as_posix())) for member in members)

    def _is_wanted_zip(self, path: Path) -> bool:
        return path.suffix.lower() == ".zip" and self._holds_format(path)

    def _holds_format(self, file: Path) -> bool:
        with suppress(*UNREADABLE):
            for member in islice(self._members(file), _FILES_SNIFFED):
                for record in islice(objects(member), _RECORDS_SNIFFED):
                    if isinstance(record, JsonRecord) and self.recognises(record.value):
                        return True
        return False


def _key(root: Path, path: Path) -> PurePosixPath:
    return PurePosixPath(path.relative_to(root).as_posix().lower())


@reports_failures
def objects(member: Member) -> Iterator[JsonRecord | Problem]:
    """The JSON objects of a member. Anything else in it is a problem."""
    with member.open() as stream:
        content = unpacked(stream, member.size) if member.key.suffix == ".zst" else stream
        for record in json_records(content):
            if isinstance(record, JsonRecord) and not isinstance(record.value, dict):
                yield Problem(cause="A record is not a JSON object.", remedy="Remove it.", line=record.line)
            else:
                yield record
