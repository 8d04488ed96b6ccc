"""`lessons/command`: how each workspace is tested, checked and built, from the commands that keep working there."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice

from memory_assets.lessons import attempt_cache, programs
from memory_assets.lessons.attempt_cache import History, Seen
from memory_assets.lessons.attempts import Attempt
from memory_assets.lessons.forms import LONGEST_CARD, code, listed, place
from memory_assets.lessons.programs import Purpose, task
from memory_assets.lessons.records import Lesson, Sighting, replace_lessons
from memory_assets.lessons.routines import SESSIONS, Routine, find_routines, is_own
from memory_assets.reports import Report
from memory_assets.store import Store

_VERBS: dict[Purpose | None, str] = {
    "test": "run the tests with",
    "format": "format with",
    "lint": "lint with",
    "typecheck": "type-check with",
    "install": "install dependencies with",
    "generate": "generate code with",
    "build": "build with",
    "check": "run the checks with",
    "release": "releases are made with",
    None: "sessions here often run",
}
_CARDS: dict[tuple[Purpose | None, ...], float] = {
    ("test",): 0.9,
    ("format", "lint", "typecheck"): 0.9,
    ("install", "generate", "build"): 0.8,
    ("check",): 0.8,
    ("release",): 0.65,
    (None,): 0.5,
}
"""The purposes that share a card, and the chance that it is worth keeping when its commands are well established."""
_FURTHER_TESTS = 0.6
_ASIDE = 0.5
"""What is left of the chance for the compiler's own command, where the project's tasks are run by another tool."""


def mine_commands(store: Store) -> Report:
    sessions = attempt_cache.refresh(store)
    with store.read() as db:
        history = attempt_cache.for_commands(db, SESSIONS)
    lessons = find_commands(history)
    with store.write() as db:
        report = replace_lessons(db, "command", lessons)
    report.counts["sessions read"] = sessions
    return report


def find_commands(history: History) -> list[Lesson]:
    by_workspace: defaultdict[str, list[Seen[Attempt]]] = defaultdict(list)
    for seen in history.successes:
        if seen.workspace and seen.record.folder is not None and not programs.runs_own_code(seen.record.words):
            by_workspace[seen.workspace].append(seen)
    missed = {
        (seen.workspace, task(failure.attempt.words), failure.attempt.folder): seen.day
        for seen in history.failures
        if (failure := seen.record).kind == "task"
        or (failure.kind == "program" and failure.name in failure.attempt.words)
    }
    wrong: defaultdict[tuple[str | None, str, str | None], set[str]] = defaultdict(set)
    for failed in history.failures:
        if failed.record.kind in ("task", "program", "refusal"):
            attempt = failed.record.attempt
            wrong[failed.workspace, task(attempt.words), attempt.folder].add(failed.session)

    def is_gone(workspace: str, routine: Routine) -> bool:
        """On a later day than its last use, there was no such script or program."""
        return missed.get((workspace, routine.task, routine.folders[0]), date.min) > routine.uses[-1].day

    def is_mistake(workspace: str, routine: Routine) -> bool:
        """It was wrong, or refused, in more sessions than it worked in."""
        return len(wrong[workspace, routine.task, routine.folders[0]]) > len(routine.sessions)

    def sound(workspace: str, routines: list[Routine]) -> list[Routine]:
        return [each for each in routines if not is_gone(workspace, each) and not is_mistake(workspace, each)]

    return [
        lesson
        for workspace, own in by_workspace.items()
        for lesson in _cards(workspace, sound(workspace, find_routines(own)))
    ]


def _cards(workspace: str, routines: list[Routine]) -> Iterator[Lesson]:
    by_purpose: defaultdict[Purpose | None, list[Routine]] = defaultdict(list)
    for routine in routines:
        if routine.purpose or (routine.whole and is_own(routine.whole)):
            by_purpose[routine.purpose].append(routine)
    for purposes, chance in _CARDS.items():
        clauses = [(_VERBS[each], _leads(by_purpose[each])) for each in purposes if by_purpose[each]]
        if clauses and [verb for verb, _ in clauses] != [_VERBS["install"]]:
            is_aside = "build" in purposes and _is_aside([each for _, own in clauses for each in own], routines[0])
            yield _lesson(workspace, clauses, chance * (_ASIDE if is_aside else 1))
    if tests := by_purpose["test"]:
        # Tests that take another tool are the hardest to guess, so they come first.
        further = [each for each in tests[1:] if each.whole or (each.is_telling and each.tool != tests[0].tool)]
        firsts = {each.tool: each for each in reversed(further) if each.tool != tests[0].tool}
        further.sort(key=lambda each: firsts.get(each.tool) is not each)
        if further:
            yield _lesson(workspace, [("run other tests with", further[:3])], _FURTHER_TESTS)


def _is_aside(routines: list[Routine], main: Routine) -> bool:
    return is_own(main.form) and all(
        each.tool != main.tool and each.folders == main.folders and not is_own(each.form) for each in routines
    )


def _leads(routines: list[Routine]) -> list[Routine]:
    """The usual command for a purpose, and a second one that is nearly as usual."""
    lead = routines[0]
    seconds = (other for other in routines[1:] if other.whole and len(other.sessions) * 2 >= len(lead.sessions))
    chosen = [lead, *islice(seconds, lead.purpose not in ("test", "install"))]
    return sorted(chosen, key=lambda routine: len(routine.task))


def _lesson(workspace: str, clauses: list[tuple[str, list[Routine]]], chance: float) -> Lesson:
    routines = [routine for _, own in clauses for routine in own]
    text = _text(clauses, {routine.folders for routine in routines})
    if len(text) > LONGEST_CARD and len(routines) > 1:
        least = min(routines, key=lambda routine: len(routine.sessions))
        fewer = [(verb, [routine for routine in own if routine is not least]) for verb, own in clauses]
        return _lesson(workspace, [(verb, own) for verb, own in fewer if own], chance)
    lead = max(routines, key=lambda routine: len(routine.sessions))
    is_telling = any(routine.is_telling for routine in routines)
    firsts = [{seen.session: seen for seen in reversed(routine.uses)} for routine in (lead, *routines)]
    return Lesson(
        key=f"{workspace} {lead.task}",
        text=text,
        scope=f"workspace:{workspace}",
        confidence=round(chance * (1 - 0.65 ** len(lead.sessions)) * (1 if is_telling else 0.6), 2),
        reasoning=f"It worked in {len(set().union(*firsts))} sessions and is still in use.",
        sightings=tuple(
            Sighting(event_id=seen.record.command_id, quote=seen.record.quote)
            for first in firsts
            for seen in sorted(first.values(), key=lambda seen: seen.order)
        ),
    )


def _text(clauses: list[tuple[str, list[Routine]]], places: set[tuple[str, ...]]) -> str:
    def where(folders: tuple[str, ...]) -> str:
        return f"from {' or '.join(map(place, folders))}"

    def command(routine: Routine) -> str:
        shown = code(" ".join(routine.form))
        return shown if len(places) == 1 else f"{shown} {where(routine.folders)}"

    parts = [f"{verb} {listed([command(routine) for routine in own])}" for verb, own in clauses]
    text = "; ".join(parts) if any(own[1:] for _, own in clauses) else listed(parts)
    ending = f", {where(next(iter(places)))}" if len(places) == 1 else ""
    return f"{text[0].upper()}{text[1:]}{ending}."
