"""`lessons/command`: how each workspace is tested, checked and built, from the commands that keep working there."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import islice, pairwise
from typing import TypeVar

from memory_assets.lessons import attempt_cache, programs
from memory_assets.lessons.attempt_cache import Seen
from memory_assets.lessons.attempts import Attempt, below
from memory_assets.lessons.forms import GAP, LONGEST_CARD, code, fits, listed, place, reduced, usual
from memory_assets.lessons.programs import Purpose, Words, head, program, purpose, task
from memory_assets.lessons.records import Lesson, Sighting, replace_lessons
from memory_assets.lessons.shell import locate
from memory_assets.reports import Report
from memory_assets.store import Store

SESSIONS = 3
_LEAST_SHARE = 0.05
"""Of the sessions that ran any of the project's commands."""
_BY_CHANCE = 0.01
_A_WHILE = timedelta(days=7)
_FILE = re.compile(r"^[^-].*\w\.[A-Za-z]{1,5}\b(?<!\.sln)")
_TASK_RUNNERS = {"make", "just", "task", "mise", "rake", "mix", "gradle", "mvn", "invoke", "nx", "turbo"}

Trait = TypeVar("Trait")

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
_FURTHER_TESTS = 0.65


def mine_commands(store: Store) -> Report:
    sessions = attempt_cache.refresh(store)
    with store.read() as db:
        successes = attempt_cache.project_successes(db, SESSIONS)
    lessons = find_commands(successes)
    with store.write() as db:
        report = replace_lessons(db, "command", lessons)
    report.counts["sessions read"] = sessions
    return report


def find_commands(successes: Iterable[Seen[Attempt]]) -> list[Lesson]:
    by_workspace: defaultdict[str, list[Seen[Attempt]]] = defaultdict(list)
    for seen in successes:
        words = seen.record.words
        if seen.workspace and seen.record.folder is not None and not programs.runs_own_code(words):
            by_workspace[seen.workspace].append(seen)
    return [lesson for workspace, own in by_workspace.items() for lesson in _cards(workspace, _routines(own))]


@dataclass
class _Routine:
    """One task of a project."""

    uses: list[Seen[Attempt]]
    """The oldest first, each with its folder from the top of the workspace."""

    @cached_property
    def sessions(self) -> set[str]:
        return {seen.session for seen in self.uses}

    @cached_property
    def task(self) -> str:
        return task(self.uses[0].record.words)

    @property
    def tool(self) -> str:
        return self.task.partition(" ")[0]

    @cached_property
    def purpose(self) -> Purpose | None:
        return self._votes(lambda attempt: purpose(attempt.words))[0][0]

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """The folder that it is run in, and a second that is nearly as usual. The root needs less to count."""
        votes = self._votes(lambda attempt: attempt.folder or "")
        often = (folder for folder, count in votes[:2] if count > 1 and count * (2 if folder else 4) >= votes[0][1])
        return tuple(sorted(often))

    @cached_property
    def whole(self) -> Words:
        """The way it is usually typed, if it has one. A form that names a file must be nearly the only one."""
        common = [
            (count / len(words), words)
            for words, count in self._votes(lambda attempt: attempt.words)
            if count > 1 and count / len(self.sessions) >= (0.75 if _files(words) else 0.25) and fits(words)
        ]
        return max(common)[1] if common else ()

    @cached_property
    def form(self) -> Words:
        setup = self._votes(lambda attempt: attempt.setup)[0][0]
        if self.whole:
            return (*setup, *self.whole)
        shared = usual((seen.session, seen.record.words) for seen in self.uses)
        words = reduced(shared, set(shared) - _files(shared))
        return (*setup, *words, *[GAP] * (words[-1] != GAP))

    @cached_property
    def is_telling(self) -> bool:
        """Whether it says more than that a tool is run on some file."""
        return bool(self.whole) or self.folders != ("",) or self.form[0] != self.tool or _is_own(self.form)

    def _votes(self, trait: Callable[[Attempt], Trait]) -> list[tuple[Trait, int]]:
        """Each value by the number of sessions that had it, the commonest first."""
        once = dict.fromkeys((trait(seen.record), seen.session) for seen in self.uses)
        return Counter(value for value, _ in once).most_common()


def _files(words: Words) -> set[str]:
    return {word for word in words if _FILE.search(word) and word not in head(words)}


def _is_own(words: Words) -> bool:
    """Whether it is a script or a task of the project, or a tool that is run in the project's environment."""
    first, *rest = head(words)
    return "/" in first or program(first) in _TASK_RUNNERS or not {"run", "exec", "compose", "--"}.isdisjoint(rest)


def _routines(successes: list[Seen[Attempt]]) -> list[_Routine]:
    """The tasks that are established and still in use, the most used first."""
    roots = sorted({seen.record.root for seen in successes}, key=len)
    starts = {root: _from_top(root, roots) for root in roots}
    uses: defaultdict[str, list[Seen[Attempt]]] = defaultdict(list)
    for seen in successes:
        attempt = seen.record
        if start := starts[attempt.root]:
            seen = seen._replace(record=attempt.model_copy(update={"folder": locate(start, attempt.folder or "")}))
        if not programs.is_hazard((*attempt.setup, *attempt.words)):
            uses[task(attempt.words)].append(seen)
    every = [_Routine(own) for own in uses.values()]
    sessions = list(dict.fromkeys(seen.session for seen in successes))
    least = max(SESSIONS, _LEAST_SHARE * min(len(sessions), 100))
    found = [
        routine
        for routine in every
        if len(routine.sessions) >= least and routine.folders and not _has_lapsed(routine, every, sessions)
    ]
    return sorted(found, key=lambda routine: (-len(routine.sessions) * (1 + bool(routine.whole)), routine.task))


def _from_top(root: str, roots: list[str]) -> str:
    """Where a session began, from the highest folder that any session of the workspace began in."""
    paths = (below(root, top) for top in roots if top != "/")
    return next((path for path in paths if path is not None), "")


def _has_lapsed(routine: _Routine, every: list[_Routine], sessions: list[str]) -> bool:
    """It has stopped for a week or more, or the same job is now done with a newer tool."""
    is_old = max(other.uses[-1].day for other in every) - routine.uses[-1].day >= _A_WHILE
    middle = routine.uses[len(routine.uses) // 2].order
    rivals = (other for other in every if other.purpose == routine.purpose and other.tool != routine.tool)
    alike = routine.sessions.union(*(other.sessions for other in rivals if other.uses[0].order > middle))
    is_replaced = bool(routine.purpose) and _has_stopped(routine, [each for each in sessions if each in alike])
    return is_replaced or (is_old and _has_stopped(routine, sessions))


def _has_stopped(routine: _Routine, sessions: list[str]) -> bool:
    """Whether more sessions have gone by without it than its earlier pauses, or chance, explain."""
    used = [index for index, session in enumerate(sessions) if session in routine.sessions]
    since, span = len(sessions) - 1 - used[-1], used[-1] - used[0] + 1
    longest_pause = max(later - earlier for earlier, later in pairwise(used))
    is_unlikely = (1 - len(used) / (span + since)) ** since < _BY_CHANCE or since > 3 * span + 10
    return since >= max(SESSIONS, 2 * longest_pause) and is_unlikely


def _cards(workspace: str, routines: list[_Routine]) -> Iterator[Lesson]:
    by_purpose: defaultdict[Purpose | None, list[_Routine]] = defaultdict(list)
    for routine in routines:
        if routine.purpose or (routine.whole and _is_own(routine.whole)):
            by_purpose[routine.purpose].append(routine)
    for purposes, chance in _CARDS.items():
        clauses = [(_VERBS[each], _leads(by_purpose[each])) for each in purposes if by_purpose[each]]
        if clauses and [verb for verb, _ in clauses] != [_VERBS["install"]]:
            yield _lesson(workspace, clauses, chance)
    if tests := by_purpose["test"]:
        # Tests that take another tool are the hardest to guess, so they come first.
        further = [each for each in tests[1:] if each.whole or (each.is_telling and each.tool != tests[0].tool)]
        firsts = {each.tool: each for each in reversed(further) if each.tool != tests[0].tool}
        further.sort(key=lambda each: firsts.get(each.tool) is not each)
        if further:
            yield _lesson(workspace, [("run other tests with", further[:3])], _FURTHER_TESTS)


def _leads(routines: list[_Routine]) -> list[_Routine]:
    """The usual command for a purpose, and a second one that is nearly as usual."""
    lead = routines[0]
    seconds = (other for other in routines[1:] if other.whole and len(other.sessions) * 2 >= len(lead.sessions))
    chosen = [lead, *islice(seconds, lead.purpose not in ("test", "install"))]
    return sorted(chosen, key=lambda routine: len(routine.task))


def _lesson(workspace: str, clauses: list[tuple[str, list[_Routine]]], chance: float) -> Lesson:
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
        confidence=round(chance * (1 - 0.6 ** len(lead.sessions)) * (1 if is_telling else 0.6), 2),
        reasoning=f"It worked in {len(set().union(*firsts))} sessions and is still in use.",
        sightings=tuple(
            Sighting(event_id=seen.record.command_id, quote=seen.record.quote)
            for first in firsts
            for seen in sorted(first.values(), key=lambda seen: seen.order)
        ),
    )


def _text(clauses: list[tuple[str, list[_Routine]]], places: set[tuple[str, ...]]) -> str:
    def where(folders: tuple[str, ...]) -> str:
        return f"from {' or '.join(map(place, folders))}"

    def command(routine: _Routine) -> str:
        shown = code(" ".join(routine.form))
        return shown if len(places) == 1 else f"{shown} {where(routine.folders)}"

    parts = [f"{verb} {listed([command(routine) for routine in own])}" for verb, own in clauses]
    text = "; ".join(parts) if any(own[1:] for _, own in clauses) else listed(parts)
    ending = f", {where(next(iter(places)))}" if len(places) == 1 else ""
    return f"{text[0].upper()}{text[1:]}{ending}."
