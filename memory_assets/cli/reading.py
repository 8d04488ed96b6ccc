"""`context`."""

from typing import TYPE_CHECKING, Annotated

import typer

from memory_assets.cli.context import open_memory, wants_json
from memory_assets.cli.output import plural, print_json, say, short_path, warn

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from memory_assets.search.context import Context, Turn

commands = typer.Typer()
CHARACTERS_SHOWN = 2000


@commands.command("context", rich_help_panel="Recall")
def read(
    context: typer.Context,
    id_: Annotated[str, typer.Argument(metavar="ID", help="Of an event, a search hit, a memory or a candidate.")],
    before: Annotated[int, typer.Option(metavar="N", help="So many turns before it.")] = 3,
    after: Annotated[int, typer.Option(metavar="N", help="So many turns after it.")] = 3,
    query: Annotated[str | None, typer.Option(metavar="WORDS", help="Mark the line that has these words.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Long turns whole, and the agent's commands.")] = False,
) -> None:
    """Read the conversation or note round an event, a search hit or a memory's quote."""
    memory = open_memory(context)
    limit = None if full or wants_json(context) else CHARACTERS_SHOWN
    found = memory.context(id_, before=before, after=after, query=query, characters=limit)
    if wants_json(context):
        print_json(found.turns)
    else:
        print_context(found, memory.zone, full=full)
    if found.notice:
        warn(found.notice)


def print_context(found: "Context", zone: "ZoneInfo", *, full: bool) -> None:
    first = found.turns[0]
    say((" ".join(" · ".join(filter(None, (found.title, first.source, found.workspace))).split()), "bold"))
    if found.earlier:
        say((f"{plural(found.earlier, 'earlier turn')}: --before N", "dim"))
    for turn in found.turns:
        _show(turn, zone, full)
    if found.later:
        say((f"\n{plural(found.later, 'later turn')}: --after N", "dim"))


def _show(turn: "Turn", zone: "ZoneInfo", full: bool) -> None:
    speaker = {"owner": "You", "other": " ".join(turn.author.split())}.get(turn.role) or turn.role.capitalize()
    about = (
        f"{turn.ts.astimezone(zone):%Y-%m-%d %H:%M}" if turn.ts else "",
        turn.id[:8],
        short_path(turn.locator) * turn.marked,
    )
    say("\n", ("▶ " * turn.marked + speaker, "bold cyan"), ("  " + " · ".join(filter(None, about)), "dim"))
    start, end = turn.passage or (0, 0)
    say("  ", _indented(turn.text[:start]), (_indented(turn.text[start:end]), "green"), _indented(turn.text[end:]))
    unfolded = [command for command in turn.commands if full or command.marked]
    for command in unfolded:
        say((f"  $ {_indented(command.command)}", "green" if command.marked else "dim"))
        if command.failed:
            say((f"    {_indented(command.error or 'It failed.')}", "yellow"))
    if folded := len(turn.commands) - len(unfolded):
        say((f"  [{plural(folded, 'command')}; --full shows them]", "dim"))


def _indented(text: str) -> str:
    """No line of a turn can pass for the heading of another."""
    return text.replace("\r\n", "\n").replace("\n", "\n  ")
