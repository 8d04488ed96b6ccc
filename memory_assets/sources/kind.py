"""What a source format provides. Built-in formats and plugins use this same seam."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memory_assets.models import Command, Event, Problem, Skipped

Record = Event | Command | Problem | Skipped


@dataclass(frozen=True)
class SourceKind:
    """A format: a module's `KIND`, or the target of a `memory_assets.sources` entry point."""

    name: str
    description: str
    files: Callable[[Path], Iterable[Path]]
    """The files under a root (a folder, a zip or one file). Each is read again when it, or its WAL, changes."""
    read: Callable[[Path, Path], Iterable[Record]]
    """Stream the records of one file, given the root and that file. It never writes."""
    detect: Callable[[Path], bool]
    """Whether a root looks like this format, judged cheaply and by content."""
    discover: Callable[[], Iterable[Path]] = tuple
    """Roots in their usual places on this machine."""
    suggest_owner: Callable[[Path], list[str]] | None = None
    """The likeliest handles of the owner, for formats that do not mark them."""
    display_names: Callable[[Path], Mapping[str, str]] = lambda root: {}
    """Names by handle, for formats whose handles nobody would recognise."""
    resolve_owner: Callable[[Path, Sequence[str]], list[str]] = lambda root, me: []
    """The further handles that the owner's `--me` values stand for here, such as the member id of an address."""
    private: bool = False
    """Correspondence with people: its claims are private, and no remote model sees it unless the owner opts in."""
    local_ids: bool = False
    """Its ids are unique within one source only, so an id in another source is never a new version."""
    version: int = 1
    """Raise it when `read` makes more of the same files, and the next sync reads them all again."""
