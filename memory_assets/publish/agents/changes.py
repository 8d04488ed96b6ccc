"""From edits to files: work out every change first, so that one unusable file leaves all of them untouched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from memory_assets.errors import InvalidInputError
from memory_assets.models import Frozen
from memory_assets.publish.agents.edits import Edit, UnusableError
from memory_assets.store.files import write_atomically


class FileChange(Frozen):
    """One step of connecting or disconnecting, for the owner to look over."""

    path: Path
    kind: str
    action: Literal["write", "remove"]
    text: str
    """What is written. It never includes the rest of the file."""


class Draft:
    """Files as they will be."""

    def __init__(self) -> None:
        self.changes: list[FileChange] = []
        self._texts: dict[Path, str | None] = {}

    def apply(self, edit: Edit, rules: str) -> Edit | None:
        """Return the edit with its notes for `revert`, or None if the file had an earlier version of it."""
        before = self._text(edit.path)
        with explained(edit.path):
            is_new = before is None or edit.revert(before) == before
            self._set(edit, edit.apply(before, rules), "write", edit.shown(rules))
            return edit.noting(before) if is_new else None

    def revert(self, edit: Edit) -> None:
        if (before := self._text(edit.path)) is not None:
            with explained(edit.path):
                self._set(edit, edit.revert(before), "remove", "")

    def missing_folders(self) -> list[str]:
        return sorted({str(folder) for change in self.changes for folder in change.path.parents if not folder.exists()})

    def save(self) -> None:
        for path in dict.fromkeys(change.path for change in self.changes):
            with explained(path):
                if (text := self._texts[path]) is None:
                    path.resolve().unlink()
                else:
                    write_atomically(path, text)

    def _text(self, path: Path) -> str | None:
        if path not in self._texts:
            with explained(path):
                self._texts[path] = path.read_bytes().decode() if path.exists() else None
        return self._texts[path]

    def _set(self, edit: Edit, text: str | None, action: Literal["write", "remove"], shown: str) -> None:
        if text != self._texts[edit.path]:
            # Renaming over a file would get past its permissions.
            if edit.path.exists() and not os.access(edit.path, os.W_OK):
                raise UnusableError("is read-only")
            self._texts[edit.path] = text
            self.changes.append(FileChange(path=edit.path, kind=edit.kind, action=action, text=shown))


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever is wrong with a file into an error that names it."""
    remedy = "It was left as it is. Correct that, then try again."
    try:
        yield
    except UnusableError as error:
        raise InvalidInputError(f"{path} {error}.", remedy) from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text.", remedy) from None
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be changed: {error.strerror}.", remedy) from None
    except RuntimeError as error:  # A loop of links, or nesting without end.
        raise InvalidInputError(f"{path} cannot be read: {error}.", remedy) from None
