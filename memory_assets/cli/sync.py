"""`sync` and `rebuild`."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from memory_assets.cli.context import open_memory, parse_day, wants_json
from memory_assets.cli.output import plural, print_json, progress_bar, say, short_path, warn

if TYPE_CHECKING:
    from memory_assets.api import Memory
    from memory_assets.api.syncs import SyncSummary
    from memory_assets.ingest.sources import FileProblem

commands = typer.Typer()
PROBLEMS_SHOWN = 5

_COUNTED_AS = {
    "bookkeeping": "bookkeeping record",
    "editor state": "editor database",
    "reasoning": "reasoning block",
    "reasoning or tool use": "reasoning or tool block",
    "no text": "without text",
}
_COUNTABLE = re.compile(r"^(?!(?:before|excluded|marked|without) |.* (?:of|without) ).*(?<!s)(?<!ed)$")


@commands.command(rich_help_panel="Sources")
def sync(
    context: typer.Context,
    first: Annotated[str | None, typer.Option("--from", metavar="DAY", help="Leave earlier days for later.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DAY", help="Leave later days for later.")] = None,
    until: Annotated[str | None, typer.Option(metavar="ASSET", help="Run only what this asset needs.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate model calls and tokens; call no model.")] = False,
    report_history: Annotated[
        bool, typer.Option("--report-history", help="Also tell Dagster about every day of a long import.")
    ] = False,
) -> None:
    """Read what changed, and bring the queue, the files and the index up to date."""
    memory = open_memory(context)
    if dry_run:
        _estimate(context, memory, first, last)
        return
    known = memory.problems()
    with progress_bar() as listener:
        summary = memory.sync(first=parse_day(first), last=parse_day(last), until=until, on_progress=listener)
        if report_history:
            memory.report_history(on_progress=listener)
    if wants_json(context):
        print_json([summary])
    else:
        print_summary(summary)
    warn_of_problems(memory, summary, known)


@commands.command(rich_help_panel="Upkeep")
def rebuild(context: typer.Context) -> None:
    """Derive everything again from the stored events, decisions and model results."""
    memory = open_memory(context)
    with progress_bar() as listener:
        summary = memory.rebuild(on_progress=listener)
    if wants_json(context):
        print_json([summary])
    else:
        say(f"Rebuilt with {plural(summary.model_calls, 'model call')}. {summary.pending:,} pending.")
    for reason in summary.waiting:
        warn(f"Waiting, {reason}")


def print_summary(summary: "SyncSummary", *, advise: bool = True) -> None:
    lines = {
        "Read": f"{plural(summary.files_read, 'new or changed file')}, {plural(summary.events, 'new event')}",
        "Skipped": ", ".join(_skipped(reason, count) for reason, count in summary.skipped.items()),
        "Extracted": plural(summary.chunks_extracted, "chunk")
        + f", dropped {plural(summary.dropped, 'claim')} without valid evidence" * bool(summary.dropped),
        "Proposed": plural(summary.proposed, "candidate")
        + f", {summary.auto_approved:,} approved by policy" * bool(summary.auto_approved),
        "Pending": f"{summary.pending:,}" + ". Next: `memory review`." * bool(advise and summary.pending),
    }
    for label, line in lines.items():
        if line:
            say((f"{label:<10}", "bold"), line)


def _skipped(reason: str, count: int) -> str:
    """A reason is a thing that can be counted, or says in what state the records are."""
    noun = _COUNTED_AS.get(reason, reason)
    if not _COUNTABLE.search(noun):
        return f"{count:,} {noun}"
    return plural(count, noun, noun.removesuffix("y") + "ies" if noun.endswith("y") else "")


def warn_of_problems(memory: "Memory", summary: "SyncSummary", known: Iterable["FileProblem"]) -> None:
    # Damaged lines are reported once. What keeps a whole file or source from being read is still to be mended.
    told = {problem for problem in known if problem.line}
    problems = [problem for problem in memory.problems() if problem not in told]
    for problem in problems[:PROBLEMS_SHOWN]:
        place = short_path(problem.path) + (f":{problem.line}" if problem.line else "")
        warn(f"Problem: {place}: {problem.cause} {problem.remedy}")
    if len(problems) > PROBLEMS_SHOWN:
        warn(f"{len(problems) - PROBLEMS_SHOWN:,} more: `memory sources` lists them.")
    for reason in summary.waiting:
        warn(f"Waiting, {reason}")
    if not summary.sources:
        warn("There are no sources yet. Run `memory init`, or `memory add PATH`.")


def _estimate(context: typer.Context, memory: "Memory", first: str | None, last: str | None) -> None:
    estimate = memory.estimate(first=parse_day(first), last=parse_day(last))
    if wants_json(context):
        print_json([estimate])
        return
    tokens = estimate["input_tokens"] + estimate["output_tokens"]
    say(f"A sync would make {plural(estimate['calls'], 'call')} to {estimate['model']}, for about {tokens:,} tokens.")
    say(f"Chunks: {estimate['cached']:,} cached, {estimate['local']:,} for the local extractor at no cost,")
    say(f"{estimate['withheld']:,} of them kept from a remote provider by their source's settings.")
    say(f"The cap is {estimate['daily_token_cap']:,} tokens a day; {estimate['tokens_spent_today']:,} are spent.")
