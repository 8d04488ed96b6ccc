"""`insights`."""

from typing import TYPE_CHECKING, Annotated

import typer

from memory_assets.cli.context import open_memory, wants_json
from memory_assets.cli.output import print_json, say, table

if TYPE_CHECKING:
    from memory_assets.review.insights import Insight

commands = typer.Typer()


@commands.command(rich_help_panel="Recall")
def insights(
    context: typer.Context,
    scope: Annotated[str | None, typer.Option("--scope", metavar="SCOPE", help="Only this scope.")] = None,
) -> None:
    """What you repeat and what agents keep getting wrong, before and since you approved each."""
    memory = open_memory(context)
    found = memory.insights(scope)
    if wants_json(context):
        print_json(found)
        return
    if not found:
        say("Nothing recurs yet. A habit needs three agent sessions and a pitfall two; `memory sync` reads new ones.")
    for title, is_observed in (("What you repeat", False), ("What agents keep getting wrong", True)):
        if shown := [insight for insight in found if (insight.evidence == "observed") == is_observed]:
            say((title, "bold"))
            rows = (
                (i.id[:8], i.sessions, i.last_seen.astimezone(memory.zone).date(), *_counts(i), i.text) for i in shown
            )
            table(("id", "sessions", "last", "before", "since", "lesson"), rows, wrap=("lesson",))
            say()
    if any(insight.approved_at for insight in found):
        say(
            (
                "Before and since: the sessions with it, out of all those of its scope, on each side of its approval.",
                "dim",
            )
        )
    if any(not insight.approved_at for insight in found):
        say(("No agent knows of a pending one until you approve it in `memory review`.", "dim"))


def _counts(insight: "Insight") -> tuple[str, str]:
    if not insight.approved_at:
        return "pending", ""
    return (
        f"{insight.sessions_before} of {insight.all_sessions_before}",
        f"{insight.sessions_since} of {insight.all_sessions_since}",
    )
