"""Printing. The owner's text stays text: it is never read as markup, and cannot steer the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

if TYPE_CHECKING:
    import typer
    from rich.console import Console, RenderableType
    from rich.text import Text

    from memory_assets.reports import ProgressListener

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def styled(*pieces: str | tuple[str, str]) -> "Text":
    """Pieces of plain text, each with an optional style."""
    from rich.text import Text

    return Text.assemble(*(harmless(p) if isinstance(p, str) else (harmless(p[0]), p[1]) for p in pieces))


def console(*, errors: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if errors else sys.stdout
    return Console(file=stream, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else 120)


def say(*pieces: str | tuple[str, str]) -> None:
    console().print(styled(*pieces), soft_wrap=True)


def draw(renderable: "RenderableType") -> None:
    console().print(renderable)


def warn(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, wrap: Sequence[str] = ()) -> None:
    """Columns keep their values whole; only those named in `wrap`, or all if none is, may fold."""
    from rich.table import Table

    grid = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(styled(heading), overflow="fold", no_wrap=bool(wrap) and heading not in wrap)
    for row in rows:
        grid.add_row(*(styled("" if cell is None else str(cell)) for cell in row))
    draw(grid)


def print_json(records: Iterable[Any]) -> None:
    for record in records:
        try:
            line = orjson.dumps(record, default=_plain, option=orjson.OPT_NON_STR_KEYS).decode()
        except TypeError:  # SQL has integers of more than 64 bits.
            line = json.dumps(record, default=_plain)
        print(line, flush=True)


def answer(context: "typer.Context", record: object, message: str) -> None:
    """One result, as JSON or as a sentence."""
    if context.obj.as_json:
        print_json([record])
    else:
        say(message)


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def short_path(path: str) -> str:
    """A path as the owner would type it from here."""
    for prefix, short in ((f"{Path.cwd()}/", ""), (f"{Path.home()}/", "~/")):
        if path.startswith(prefix):
            return short + path.removeprefix(prefix)
    return path


@contextmanager
def progress_bar() -> Iterator["ProgressListener"]:
    """One line of progress on standard error: a bar in a terminal, else each label once."""
    if not sys.stderr.isatty():
        seen: set[str] = set()

        def announce(label: str, done: int, total: int) -> None:
            if total and label not in seen:
                seen.add(label)
                warn(f"{label}…")

        yield announce
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(*columns, TextColumn("{task.fields[left]}"), console=console(errors=True), transient=True) as bar:
        bar.add_task("Looking for changes", total=None, left="")

        def show(label: str, done: int, total: int) -> None:
            # Each step has a pace of its own, and so a task of its own. What lies between steps is not counted.
            (task,), is_counted = bar.tasks, done < total
            label = label if is_counted else "Working"
            if label != task.description or (is_counted and done < task.completed):
                bar.remove_task(task.id)
                bar.add_task(label, total=total if is_counted else None, completed=done, left="left" * is_counted)
            elif is_counted:
                bar.update(task.id, completed=done, total=total)

        yield show


def _plain(value: Any) -> object:
    from decimal import Decimal

    if isinstance(value, Decimal):
        return float(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)
