"""Candidates, decisions and provenance as the terminal shows them."""

from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from memory_assets.cli.output import draw, plural, say, short_path, styled, table, warn

if TYPE_CHECKING:
    from rich.text import Text

    from memory_assets.api import Memory
    from memory_assets.review.candidates import Candidate
    from memory_assets.review.decisions import Outcome
    from memory_assets.review.provenance import Provenance

_DONE = {
    "approve": "Approved",
    "reject": "Rejected",
    "dismiss": "Dismissed",
    "correct": "Corrected",
    "forget": "Forgot",
    "reopen": "Reopened",
    "same": "Folded",
}
_BEFORE_THE_QUEUE = ("raw_events", "thread_chunks", "daily_chunks", "facets")
EVIDENCE_SHOWN = 10
SESSIONS_SHOWN = 4
AROUND = 80


def print_queue(candidates: Sequence["Candidate"]) -> None:
    from memory_assets.review.types import name_of

    def notes(candidate: "Candidate") -> str:
        marks = {
            f"in {candidate.sessions} sessions": candidate.sessions > 1,
            f"said {candidate.times_said} times": candidate.times_said > 1 and candidate.sessions == 1,
            "close to a memory": candidate.related and not candidate.replaces,
            "backlog": candidate.status == "pending" and not candidate.offered,
            "replaces a memory": candidate.replaces and candidate.status == "pending",
            f"until {candidate.expires}": candidate.expires,
            "already known": candidate.already_known,
            candidate.standing: candidate.status != "pending",
        }
        return "".join(f" ({mark})" for mark, applies in marks.items() if applies)

    table(
        ("id", "conf", "type", "scope", "claim"),
        ((c.id[:8], f"{c.confidence:.2f}", name_of(c.type), c.scope, c.text + notes(c)) for c in candidates),
        wrap=("claim",),
    )


def why_nothing_is_pending(memory: "Memory") -> str:
    state = memory.status()
    if state.pending:
        return f"Nothing needs you now.{the_rest(memory)}"
    if not state.sources:
        return "Nothing is pending. There are no sources yet: run `memory init`, or `memory add PATH`."
    if days := max((n for asset, n in state.out_of_date.items() if asset.startswith(_BEFORE_THE_QUEUE)), default=0):
        causes = "".join(f"\n  {warning}" for warning in state.warnings)
        return f"Nothing is pending yet, but {plural(days, 'day')} must still be extracted. Run `memory sync`.{causes}"
    if not state.last_sync:
        return "Nothing is pending yet. Run `memory sync` to read your sources."
    return "Nothing is pending."


def the_rest(memory: "Memory") -> str:
    """Sentences on what is still pending, and the way to it."""
    from memory_assets.review.candidates import QueueFilter

    offered, backlog = (memory.count(QueueFilter(offered=each)) for each in (True, False))
    in_backlog = f" The backlog holds {backlog:,} less likely to be worth keeping: `memory review --backlog`."
    return f" {offered:,} more can wait." * bool(offered) + in_backlog * bool(backlog)


def print_card(candidate: "Candidate", memories: Sequence["Candidate"], chosen: int, scope: str, title: str) -> None:
    """With the memories that it bears on, of which one is chosen."""
    from rich.console import Group
    from rich.panel import Panel

    from memory_assets.review.types import name_of

    said = f"said {candidate.times_said} times, last" if candidate.times_said > 1 else "said"
    said = f"in {candidate.sessions} sessions, last" if candidate.sessions > 1 else said
    lines = [
        styled(("Two memories disagree. Which holds?" if candidate.origin == "conflict" else candidate.text, "bold")),
        *(_beside(candidate, memories, index, chosen) for index in range(len(memories))),
        styled(
            (f"{name_of(candidate.type)} · " + "observed · " * (candidate.evidence == "observed"), "dim"),
            (scope, "cyan"),
            (f" · {said} on {candidate.last_said_at:%Y-%m-%d}", "dim"),
            (f" · until {candidate.expires}" * bool(candidate.expires), "yellow"),
        ),
        styled((f"confidence {candidate.confidence:.2f}: {candidate.reasoning}", "dim")),
        *(styled((f"names {entity}", "yellow")) for entity in _entities(candidate)),
        *([styled(("The workspace's instruction files say this already.", "yellow"))] * candidate.already_known),
        styled(""),
        *([styled((f"In answer to: {candidate.turn_before}", "dim italic"))] * bool(candidate.turn_before)),
        _quote_in_context(candidate),
        styled((short_path(candidate.locator), "dim")),
        *(
            styled((f"{seen.said_at:%Y-%m-%d} ", "dim"), shorten(seen.quote, 100, placeholder="…"))
            for seen in candidate.seen_in[:SESSIONS_SHOWN]
        ),
    ]
    if candidate.origin == "conflict":
        del lines[1 + len(memories) :]
    draw(Panel(Group(*lines), title=styled(title), title_align="left", border_style="dim"))


def print_outcome(outcome: "Outcome") -> None:
    from memory_assets.review.decisions import OUTDATES, REFUSALS

    if outcome.message:
        say(outcome.message)
        return
    if not outcome.decisions:
        say("Nothing changed: that was decided already.")
    for decision in outcome.decisions:
        if decision.rule == OUTDATES:
            continue
        say(
            (f"{_DONE[decision.action]:<9} ", "bold"),
            (f"{decision.candidate_id[:8]} {decision.scope} ", "dim"),
            decision.text,
            (f" (until {decision.expires})" * bool(decision.expires and decision.action not in REFUSALS), "yellow"),
        )
        for old in filter(outcome.replaced.__contains__, decision.replaces):
            say((f"{'Replaces':<9} ", "yellow"), (f"{old[:8]} ", "dim"), outcome.replaced[old])
    for warning in outcome.warnings:
        warn(f"Warning: {warning}")


def print_provenance(provenance: "Provenance") -> None:
    from memory_assets.review.types import name_of

    candidate, extraction = provenance.candidate, provenance.extraction

    def line(label: str, *pieces: str | tuple[str, str]) -> None:
        say((f"  {label:<10}", "dim"), *pieces)

    say((candidate.text, "bold"))
    standing = f"replaced by {candidate.replaced_by[:8]}" if candidate.replaced_by else candidate.standing
    line(
        "memory" if standing in ("approved", "corrected") else "candidate",
        f"{candidate.id} · {name_of(candidate.type)} · {candidate.scope} · {standing}",
    )
    if candidate.correction:
        line("proposed", candidate.memory_text)
    for decision in provenance.decisions:
        rule = f" ({decision.rule})" if decision.rule else ""
        wording = f": {decision.text}" if decision.action == decision.kind == "correct" else ""
        step = f"undo ({decision.kind})" if decision.action == "undo" else decision.kind
        line(
            "decision",
            f"{decision.decided_at.astimezone():%Y-%m-%d %H:%M} {step} by {decision.actor}{rule}{wording}",
        )
    if candidate.status == "pending":
        line("queued", candidate.rule)
    if extraction:
        line("facet", f"{extraction.facet_id} · confidence {candidate.confidence:.2f} {candidate.reasoning}")
        line("prompt", f"{extraction.prompt} · model {extraction.model}")
    for entity in _entities(candidate):
        line("names", entity)
    for link in provenance.relationships:
        line("relation", f"{link.subject} → {link.type} → {link.object}")
    for part in provenance.parts:
        line("made from" if candidate.origin == "synthesis" else "replaces", f"{part.id[:8]} {part.text}")
    for evidence in provenance.evidence[:EVIDENCE_SHOWN]:
        before, quote, after = " ".join(evidence.context.split()).partition(" ".join(evidence.quote.split()))
        before = before if len(before) < AROUND else f"…{before[-AROUND:].partition(' ')[2]}"
        after = after if len(after) < AROUND else f"{after[:AROUND].rpartition(' ')[0]}…"
        line("quote", (before, "dim"), (f"“{quote}”", "green"), (after, "dim"))
        gone = (" (since edited away)" * evidence.edited_away, "yellow")
        line(
            "",
            f"{evidence.role}, {evidence.said_at:%Y-%m-%d}, {evidence.event_id[:8]}, {short_path(evidence.locator)}",
            gone,
        )
    if len(provenance.evidence) > EVIDENCE_SHOWN:
        line("", f"and {len(provenance.evidence) - EVIDENCE_SHOWN} more; --json lists all")
    if provenance.stale:
        line(
            "note",
            (
                "It is due for another look. Correct it or forget it if it no longer holds.",
                "yellow",
            ),
        )


def _beside(candidate: "Candidate", memories: Sequence["Candidate"], index: int, chosen: int) -> "Text":
    memory = memories[index]
    if candidate.origin == "conflict":
        return styled(
            (f"[{index + 1}] {'older' if index else 'newer'}: ", "yellow"),
            memory.text,
            (f" ({memory.last_said_at:%Y-%m-%d})", "dim"),
        )
    number = f"{'▶' if index == chosen else ' '}[{index + 1}] " * (len(candidate.close) > 1)
    if memory.id in candidate.replaces:
        return styled((f"{number}replaces: ", "yellow"), (memory.text, "strike"))
    relation = "said later, and disagrees" if memory.id in candidate.outdated_by else "close to"
    return styled((f"{number}{relation}: ", "yellow"), memory.text, (f" ({memory.scope})", "dim"))


def _entities(candidate: "Candidate") -> list[str]:
    return [
        f"{entity.name} ({' or '.join(entity.readings) if len(entity.readings) > 1 else entity.kind})"
        for entity in candidate.entities
        if entity.kind != "concept"
    ]


def _quote_in_context(candidate: "Candidate") -> "Text":
    before, quote, after = candidate.source_context.partition(candidate.quote)
    return styled((before.lstrip(), "dim"), (quote, "green"), (after.rstrip(), "dim"))
