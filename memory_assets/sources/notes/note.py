"""A Markdown file as one event."""

import os
import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from memory_assets.errors import InvalidInputError
from memory_assets.models import Event, Problem, Skipped, Span
from memory_assets.sources.kind import Record
from memory_assets.sources.notes.dates import NoteDate, date_in_front_matter, date_in_name
from memory_assets.sources.notes.front_matter import FrontMatter, front_matter
from memory_assets.sources.notes.markdown import markdown_spans
from memory_assets.sources.notes.payloads import without_payloads
from memory_assets.sources.notes.provenance import provenance
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.text import clean, decode

BOOTSTRAP_NAMES = ("user.md", "identity.md", "soul.md", "agents.md")
SKILL_NAME = "skill.md"
_DEPENDENCIES = {"node_modules", "site-packages", "__pycache__", "__MACOSX"}


@dataclass(frozen=True)
class Note:
    path: Path
    document: str
    text: str
    front: FrontMatter

    @property
    def folders(self) -> tuple[str, ...]:
        return PurePosixPath(self.document).parent.parts


def find_files(
    root: Path, wanted: Callable[[str], bool], enters: Callable[[str], bool] = lambda name: True
) -> Iterator[Path]:
    """Files by their lower-case names. Linked folders are followed once: skills are often installed so."""
    if root.is_file() and wanted(root.name.lower()):
        yield root
    visited = {os.path.realpath(root)}
    for folder, folders, names in os.walk(root, followlinks=True):
        candidates = sorted(folders, key=lambda name: (Path(folder, name).is_symlink(), name))
        folders.clear()
        for name in candidates:
            real = os.path.realpath(Path(folder, name))
            leads_up = Path(folder).resolve().is_relative_to(real)
            if name not in _DEPENDENCIES and enters(name) and real not in visited and not leads_up:
                visited.add(real)
                folders.append(name)
        paths = (Path(folder, name) for name in sorted(names) if wanted(name.lower()) and name[0] != ".")
        yield from filter(os.path.isfile, paths)


def outside_tooling(folder_name: str) -> bool:
    """Agents keep instructions in dot folders such as `.claude`, so only known clutter is passed over."""
    return folder_name not in (
        ".git",
        ".venv",
        "venv",
        ".tox",
        ".cache",
        ".trash",
        ".Trash",
        ".npm",
        ".cargo",
    )


def document_path(root: Path, file: Path) -> str:
    name = file.name if file == root else file.relative_to(root).as_posix()
    return unicodedata.normalize("NFC", clean(name))


def read_text(file: Path) -> str:
    if file.stat().st_size > limits.MAX_RECORD_BYTES:
        raise limits.record_too_large()
    text = decode(file.read_bytes())
    if len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:2000])) > 20:
        raise InvalidInputError("The file is binary or encrypted, not text.", "Leave it out with --exclude.")
    return text


def load_note(root: Path, file: Path) -> Note:
    text = read_text(file)
    front = front_matter(text)
    is_drawing = "excalidraw-plugin" in front.fields or file.name.lower().endswith(".excalidraw.md")
    text = text[: front.end] + without_payloads(text[front.end :], is_drawing=is_drawing)
    return Note(file, document_path(root, file), text, front)


def note_records(
    note: Note,
    *,
    daily: re.Pattern[str] | None = None,
    template_lines: Container[str] = (),
    among_generated: bool = False,
    **fields: object,
) -> Iterator[Record]:
    """The note's problems, then its event. `fields` override the event's own."""
    if not note.text.strip():
        yield Skipped(reason="empty note")
        return
    if note.front.problem:
        yield note.front.problem
    name = PurePosixPath(note.document)
    date = date_in_name(note.document.removesuffix(name.suffix), daily)
    try:
        date = date or date_in_front_matter(note.front)
    except InvalidInputError as error:
        yield Problem(cause=f"{error.cause} The note is dated by its file instead.", remedy=error.remedy, line=1)
    date = date or NoteDate(datetime.fromtimestamp(note.path.stat().st_mtime, UTC), all_day=False)

    role, author_name = provenance(note.front, note.folders, among_generated=among_generated)
    spans = markdown_spans(note.text, note.front.end, template_lines)
    event = Event(
        external_id=note.document,
        thread_id=note.document,
        document=note.document,
        channel="note",
        title=note.front.first("title") or name.stem,
        text=note.text,
        spans=(Span("pasted", 0, len(note.text)),) if role == "machine" else spans,
        ts=date.ts,
        all_day=date.all_day,
        line=1,
        role=role,
        author=(author_name or "").lower(),
        author_name=author_name,
    )
    yield event.model_copy(update=fields)
