"""`purge`, `backup`, `restore`, `export`, `import` and `doctor`."""

import sys
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_assets.cli.context import open_memory, wants_json
from memory_assets.cli.output import answer, plural, print_json, say, short_path, warn

if TYPE_CHECKING:
    from memory_assets.api.purges import Purge

commands = typer.Typer()
PANEL = "Upkeep"
LISTED = 15


@commands.command(rich_help_panel=PANEL)
def purge(
    context: typer.Context,
    matching: Annotated[str | None, typer.Option(metavar="TEXT", help="Events that hold this text.")] = None,
    event: Annotated[str | None, typer.Option(metavar="ID", help="One event, in all its versions.")] = None,
    source: Annotated[str | None, typer.Option(help="All events of a source, by id, path or kind.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase without asking.")] = False,
) -> None:
    """Erase events and all that came from them, for good. Previews first."""
    memory = open_memory(context)
    result = memory.purge(matching=matching, event=event, source=source)
    found = result.events or result.commands or result.decisions or result.hidden_files
    if not wants_json(context):
        _preview(result)
        yes = yes or (bool(found) and sys.stdin.isatty() and typer.confirm("Erase all of this? It cannot be undone."))
    if yes:
        result = memory.purge(matching=matching, event=event, source=source, erase=True)
    if wants_json(context):
        print_json([result])
    elif found:
        say("Erased." if result.erased else "Nothing was erased. Add --yes to go ahead.")
        say(f"A purge cannot reach {'; '.join(result.out_of_reach)}.")


@commands.command(rich_help_panel=PANEL)
def backup(
    context: typer.Context, file: Annotated[str | None, typer.Argument(help="The zip to write, or a folder.")] = None
) -> None:
    """Write the events, decisions and settings to a zip. Safe while a sync runs."""
    target = _named(file, "memory-backup", "zip")
    open_memory(context).backup(target)
    answer(context, {"path": target}, f"Backed up to {target}. It holds your history in the clear: keep it safe.")


@commands.command(rich_help_panel=PANEL)
def restore(
    context: typer.Context,
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", "--yes", help="Even if the home holds data.")] = False,
) -> None:
    """Make the home what a backup holds."""
    from memory_assets.api import Memory

    memory = Memory.restore(file, context.obj.home, replace=replace)
    count = len(memory.memories())
    message = f"Restored {plural(count, 'memory', 'memories')}. `memory sync` builds the search index again."
    answer(context, {"home": memory.home, "memories": count}, message)


@commands.command(rich_help_panel=PANEL)
def export(
    context: typer.Context, file: Annotated[str | None, typer.Argument(help="The file to write, or a folder.")] = None
) -> None:
    """Write every decision with its evidence, for `memory import` on another machine."""
    target = _named(file, "memory-export", "jsonl")
    count = open_memory(context).export_decisions(target)
    answer(context, {"path": target, "decisions": count}, f"Exported {plural(count, 'decision')} to {target}.")


@commands.command("import", rich_help_panel=PANEL)
def import_(context: typer.Context, file: Path) -> None:
    """Add the decisions of another home. Opposite ones return to the queue."""
    done = open_memory(context).import_decisions(file)
    message = f"Imported {plural(done.decisions, 'decision')}; {done.already_here:,} were here already."
    message += f" Back in the queue, since the homes disagree: {done.reopened:,}." * bool(done.reopened)
    answer(context, done, message + f" Left out as purged here: {done.purged:,}." * bool(done.purged))


@commands.command(rich_help_panel=PANEL)
def doctor(context: typer.Context) -> None:
    """Try the database, every source, the models and the index, and explain what fails."""
    findings = open_memory(context).doctor()
    if wants_json(context):
        print_json(findings)
    else:
        for finding in findings:
            mark = ("ok    ", "green") if finding.ok else ("FAIL  ", "bold red")
            say(mark, (finding.subject, "bold"), *(f"\n      {line}" for line in finding.detail.split("\n")))
    if failed := sum(not finding.ok for finding in findings):
        warn(f"{plural(failed, 'check')} failed.")
        raise typer.Exit(1)


def _preview(result: "Purge") -> None:
    if not (result.events or result.commands or result.decisions or result.hidden_files):
        say("Nothing matches.")
        return
    ran = f", {plural(result.commands, 'command')}" if result.commands else ""
    say((f"{plural(result.events, 'event')}{ran} and {plural(result.decisions, 'decision')}", "bold"), ", from:")
    for path, count in islice(result.files.items(), LISTED):
        say(f"  {count:>6,}  {short_path(path)}")
    if len(result.files) > LISTED:
        say(f"          and {plural(len(result.files) - LISTED, 'more file')}")
    if result.memories:
        say((f"{plural(len(result.memories), 'approved memory', 'approved memories')}:", "bold"))
    for text in result.memories:
        say(f"  {text}")
    for path in result.hidden_files:
        say(f"The name of {short_path(path)} matches, so that file is never read again.")
    say("The copies of the database under the home's backups/ go too.")


def _named(typed: str | None, stem: str, suffix: str) -> Path:
    name = f"{stem}-{datetime.now(UTC).astimezone():%Y-%m-%d-%H%M%S}.{suffix}"
    path = Path(typed or ".")
    return path / name if path.is_dir() or (typed or "").endswith("/") else path
