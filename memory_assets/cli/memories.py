"""`show`, `why`, `sql` and `status`."""

from collections import Counter
from typing import Annotated

import typer

from memory_assets.cli.cards import print_provenance
from memory_assets.cli.context import open_memory, parse_day, wants_json
from memory_assets.cli.output import harmless, plural, print_json, say, short_path, table, warn

commands = typer.Typer()
PANEL = "Look up"
NO_MEMORIES = "No scope holds a memory yet. Approve some with `memory review`, or add one with `memory remember`."


@commands.command(rich_help_panel=PANEL)
def show(
    context: typer.Context,
    scope: Annotated[str, typer.Argument(help="user, private, workspace:NAME or agent:NAME.")] = "user",
    as_of: Annotated[str | None, typer.Option(metavar="DAY", help="What was believed on that day.")] = None,
) -> None:
    """Print a MEMORY.md."""
    memory = open_memory(context)
    if day := parse_day(as_of):
        from memory_assets.cli.history import print_as_of

        print_as_of(context, memory, scope, day)
    elif wants_json(context):
        print_json(memory.memories(scope))
    else:
        print(harmless(memory.show(scope)), end="")
        if not memory.memories(scope):
            held = Counter(each.scope for each in memory.memories()).most_common()
            others = ", ".join(f"{name} ({count:,})" for name, count in held)
            warn(f"Other scopes hold memories: {others}. Try `memory show {held[0][0]}`." if held else NO_MEMORIES)


@commands.command(rich_help_panel=PANEL)
def why(context: typer.Context, id_: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Trace a memory or candidate to its decisions, facet, prompt, model and quotes."""
    provenance = open_memory(context).why(id_)
    if wants_json(context):
        print_json([provenance])
    else:
        print_provenance(provenance)


@commands.command(rich_help_panel=PANEL)
def sql(context: typer.Context, query: str) -> None:
    """Run a read-only query, such as `select * from memories`."""
    rows = open_memory(context).sql(query)
    if wants_json(context):
        print_json(rows)
    elif rows:
        table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        say("No rows.")


@commands.command(rich_help_panel="Upkeep")
def status(context: typer.Context) -> None:
    """What the home holds, and what is waiting."""
    state = open_memory(context).status()
    if wants_json(context):
        print_json([state])
        return
    behind = (f"{asset} ({plural(days, 'day')})" if days else asset for asset, days in state.out_of_date.items())
    lines = {
        "Home": short_path(state.home),
        "Sources": f"{state.sources}, with {plural(state.events, 'event')} and {plural(state.problems, 'problem')}",
        "Last sync": f"{state.last_sync.astimezone():%Y-%m-%d %H:%M}" if state.last_sync else "never",
        "Daemon": "running" if state.daemon else "not running",
        "Pending": f"{state.pending:,}",
        "Memories": f"{state.memories:,}"
        + f", {state.needing_another_look:,} due for another look (`memory confirm`)"
        * bool(state.needing_another_look),
        "To do": ", ".join(behind),
        "Dagster": f"{plural(state.unreported_days, 'imported day')} not shown yet; `memory up` catches up"
        * bool(state.unreported_days),
    }
    for label, line in lines.items():
        if line:
            say((f"{label:<11}", "bold"), line)
    for offer in state.workspace_offers:
        say(("Workspaces ", "bold"), f"Is {offer.name} the same project as {offer.into}? {offer.reason}")
    if state.workspace_offers:
        say(" " * 11, "`memory review` merges them, or keeps them apart, with one key.")
    for warning in state.warnings:
        say(("Warning    ", "bold yellow"), warning)
