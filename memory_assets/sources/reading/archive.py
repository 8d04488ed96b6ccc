"""A zip, the folder that it unpacks to and a single file from it, all seen as a list of members."""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from memory_assets.errors import InvalidInputError
from memory_assets.sources.reading import limits

_UTF8_FLAG = 0x800
_ENCRYPTED_FLAG = 0x1


@dataclass(frozen=True)
class Member:
    """One file of an export."""

    name: str
    """Its path inside the export, with `/` and in NFC."""
    size: int
    open: Callable[[], IO[bytes]]
    zipped_at: tuple[int, int, int, int, int, int] | None = None
    """In a zip: when it was last modified, in local time."""

    @property
    def key(self) -> PurePosixPath:
        """The name in lower case, for comparing: `member.key.match("*/messages.json")`."""
        return PurePosixPath(self.name.lower())

    def read(self) -> bytes:
        """All of a member that is a single record."""
        if self.size > limits.MAX_RECORD_BYTES:
            raise limits.record_too_large()
        with self.open() as stream:
            return stream.read()


def walk(root: Path) -> Iterator[Path]:
    """A file itself, or the regular files below a folder in a stable order, without macOS's litter."""
    if root.is_file():
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_litter(name) and name != ".git")
        paths = (Path(folder, name) for name in sorted(names) if not _is_litter(name))
        yield from filter(os.path.isfile, paths)


def is_zip(path: Path) -> bool:
    """Judged by the first bytes, so that a half-downloaded zip is reported as one."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    return False


@contextmanager
def open_archive(path: Path) -> Iterator[list[Member]]:
    """The members of a zip, folder or single file, sorted by name. Nothing is unpacked to disk."""
    if not is_zip(path):
        base = path if path.is_dir() else path.parent
        path.stat()  # A missing path is an error, not an empty export.
        yield [
            Member(_tidy(file.relative_to(base).as_posix()), file.stat().st_size, partial(_open_file, file))
            for file in walk(path)
        ]
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InvalidInputError("The zip is damaged or incomplete.", "Download it again.") from None
    with archive:
        if len(archive.infolist()) > limits.MAX_ZIP_MEMBERS:
            raise InvalidInputError(
                f"The zip is over the limit of {limits.MAX_ZIP_MEMBERS:,} files.",
                "Unpack it and add the folder.",
            )
        members = (
            Member(_zipped_name(info), info.file_size, partial(_open_zipped, archive, info), info.date_time)
            for info in archive.infolist()
            if not info.filename.endswith(("/", "\\"))
        )
        kept = (member for member in members if not any(map(_is_litter, member.name.split("/"))))
        yield sorted(kept, key=lambda member: member.name)


def _is_litter(name: str) -> bool:
    return name.startswith("._") or name.lower() in ("__macosx", ".ds_store")


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode())


def _zipped_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        # Many programs write UTF-8 without saying so, and zipfile then reads it as code page 437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return _tidy(name.replace("\\", "/"))


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    limits.check_expansion(info.compress_size, info.file_size)
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise InvalidInputError("The zip is protected by a password.", "Unpack it and add the folder.")
    try:
        return archive.open(info)
    except (NotImplementedError, ValueError):
        raise InvalidInputError(
            "The zip is damaged or packed in an unusual way.", "Unpack it and add the folder."
        ) from None
