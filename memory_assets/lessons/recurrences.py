"""Failures that are one and the same, across sessions, with the fix that those sessions agree on."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from memory_assets.lessons import programs
from memory_assets.lessons.attempt_cache import History, Seen
from memory_assets.lessons.attempts import Attempt, Failure, Fix
from memory_assets.lessons.error_lines import Kind
from memory_assets.lessons.faults import NO_REASON
from memory_assets.lessons.forms import GAP, is_general, reduced, statement, template, usual
from memory_assets.lessons.programs import Words, flags, head, program, purpose, task

SESSIONS = 2
OF_THE_SHELL: tuple[Kind, ...] = ("pattern", "backslash", "escape", "lines", "shell")
_OF_A_PROJECT: tuple[Kind, ...] = ("task", "ignored", "folder", "path", "work")
"""The same words in another project are another matter."""


class Cure(NamedTuple):
    session: str
    failure: Failure
    fix: Fix


@dataclass
class Recurrence:
    key: str
    failures: list[Seen[Failure]]
    """The oldest first."""
    successes: Mapping[str, list[Seen[Attempt]]]
    """Of the whole history, by program."""

    @cached_property
    def sessions(self) -> set[str]:
        return {seen.session for seen in self.failures}

    @cached_property
    def workspaces(self) -> frozenset[str]:
        return frozenset(seen.workspace for seen in self.failures if seen.workspace)

    @cached_property
    def of_main_cause(self) -> list[Seen[Failure]]:
        return _commonest(self.failures, _key)

    @cached_property
    def typical(self) -> list[Seen[Failure]]:
        """The failures that a card speaks of. A `cd` that fails after a `cd` would be a puzzling example."""
        own = [seen for seen in self.of_main_cause if task(seen.record.attempt.words) != "cd"] or self.of_main_cause
        own = _commonest(own, lambda seen: seen.record.kind == "folder" and seen.record.attempt.folder)
        return _commonest(own, lambda seen: task(seen.record.attempt.words))

    @property
    def example(self) -> Failure:
        return self.typical[0].record

    @property
    def kind(self) -> Kind:
        return self.example.kind

    @property
    def lacks_program(self) -> bool:
        """The program that was typed is missing, rather than one that a script runs."""
        return self.kind == "program" and self.example.name in map(program, self.example.attempt.words[:2])

    @cached_property
    def form(self) -> Words:
        """The command that fails, as the card gives it."""
        words, name = self.example.attempt.words, self.example.name
        if self.lacks_program:
            return words[:2] if program(words[0]) != name else (name,)
        if programs.runs_own_code(words):
            return reduced(words, flags(words))
        if self.kind in ("flag", "folder", "task"):
            return tuple(dict.fromkeys([*head(words), *filter(None, [name])]))
        if self.kind not in ("path", "other", "work"):
            return head(words)
        if len({seen.session for seen in self.typical}) > 1:
            return usual((seen.session, seen.record.attempt.words) for seen in self.typical)
        heads = zip(*(head(seen.record.attempt.words) for seen in self.failures), strict=False)
        start = tuple(each[0] for each in takewhile(lambda each: len(set(each)) == 1 and each[0] != "--", heads))
        return start if start[1:] else head(words)

    @cached_property
    def cures(self) -> list[Cure]:
        """Every sighting of the fix that most sessions found, if there is reason to trust it."""
        found: defaultdict[Words, list[Cure]] = defaultdict(list)
        plain = set()
        for seen in self.failures:
            for index, fix in enumerate(seen.record.fixes):
                if change := _change(seen.record, fix):
                    found[change].append(Cure(seen.session, seen.record, fix))
                    if (index == 0 or fix.how != "instead") and _is_plain(seen.record, fix):
                        plain.add(change)
        trusted = [change for change, own in found.items() if spread(own) >= SESSIONS or change in plain]
        best = max(trusted, key=lambda change: (spread(found[change]), change in plain), default=None)
        return found[best] if best else self._contrast()

    @property
    def how(self) -> str | None:
        return self.cures[0].fix.how if self.cures else None

    @property
    def is_occasional(self) -> bool:
        """The command is right, and fails only where something is not in place."""
        return self.how in ("first", "elsewhere") or (self.kind in ("setup", "denied") and not self.cures)

    @cached_property
    def counterexamples(self) -> list[Seen[Attempt]]:
        """Successes of the card's command in other sessions since, with nothing that the failures lacked."""
        return [
            seen
            for seen, added in self._namesakes
            if seen.order > self.failures[0].order and seen.session not in self.sessions
            if not added and not seen.record.setup
        ]

    @cached_property
    def _namesakes(self) -> list[tuple[Seen[Attempt], frozenset[str]]]:
        """The successes that hold the card's command, each with its flags that no failure had."""
        tried = {flag for seen in self.failures for flag in flags(seen.record.attempt.words)}
        return [
            (seen, flags(seen.record.words) - tried)
            for seen in self.successes.get(_program(self.example.attempt), [])
            if seen.workspace in self.workspaces and set(self.form) - {GAP} <= set(seen.record.words)
        ]

    def _contrast(self) -> list[Cure]:
        """A flag that the command has whenever it works, and never when it fails."""
        added = [new for _, new in self._namesakes]
        if self.kind != "other" or not added or not frozenset.intersection(*added):
            return []
        safe = (seen for seen, _ in self._namesakes if not programs.is_hazard(seen.record.words))
        cures = [Cure(seen.session, self.example, Fix(how="instead", attempt=seen.record)) for seen in safe]
        return cures if spread(cures) >= SESSIONS else []


def find_recurrences(history: History) -> list[Recurrence]:
    by_program: defaultdict[str, list[Seen[Attempt]]] = defaultdict(list)
    for success in history.successes:
        by_program[_program(success.record)].append(success)
    alike: defaultdict[str, list[Seen[Failure]]] = defaultdict(list)
    for seen in history.failures:
        alike[_key(seen)].append(seen)
    joined = _joined(Recurrence(key, own, by_program) for key, own in alike.items())
    return [recurrence for recurrence in joined if len(recurrence.sessions) >= SESSIONS]


def spread(cures: list[Cure]) -> int:
    return len({cure.session for cure in cures})


def packages(words: Words) -> Words:
    """What a step installs by name."""
    if purpose(words) != "install" and head(words)[-1] not in ("add", "get"):
        return ()
    named = (word for before, word in pairwise(words) if before not in ("-r", "-e", "--group"))
    return tuple(word for word in named if word not in head(words) and not word.startswith(("-", ".")))


def has_brackets(failure: Failure) -> bool:
    """Whether the pattern that the shell stumbled over was no pattern, but a path or a name with brackets in it."""
    return bool(re.search(r"[\[(]", failure.line)) and "*" not in failure.line


def _key(seen: Seen[Failure]) -> str:
    """What failures have in common when they are one pitfall."""
    failure = seen.record
    words = failure.attempt.words
    match failure.kind:
        case "program" | "setup" | "ignored" | "task":
            subject = failure.name
        case "flag" | "path":
            subject = f"{_program(failure.attempt)} {failure.name or template(failure.line)}"
        case "refusal":
            subject = task(words) if NO_REASON.match(failure.line) else template(failure.line)
        case "work":
            subject = f"{task(words)} {statement(failure.line)}"
        case "other" | "denied":
            subject = f"{_program(failure.attempt)} {template(failure.line, words)}"
        case "shell":
            subject = failure.line
        case _:
            subject = ""
    return f"{failure.kind} {seen.workspace if failure.kind in _OF_A_PROJECT else ''} {subject}"


def _program(attempt: Attempt) -> str:
    return task(attempt.words).partition(" ")[0]


def _commonest(failures: list[Seen[Failure]], trait: Callable[[Seen[Failure]], object]) -> list[Seen[Failure]]:
    """Those with the value that most sessions had."""
    values = [trait(seen) for seen in failures]
    once = dict.fromkeys(zip(values, (seen.session for seen in failures), strict=True))
    best = Counter(value for value, _ in once).most_common(1)[0][0]
    return [seen for seen, value in zip(failures, values, strict=True) if value == best]


def _joined(recurrences: Iterable[Recurrence]) -> Iterator[Recurrence]:
    """Errors with one cure are one pitfall: all that is missing before an install, or outside the right folder."""
    by_cure: dict[object, Recurrence] = {}
    for each in recurrences:
        for key, cure, failures in _by_cure(each):
            by_cure.setdefault(cure, Recurrence(key, [], each.successes)).failures += failures
    for recurrence in by_cure.values():
        recurrence.failures.sort(key=lambda seen: seen.order)
        yield recurrence


def _by_cure(recurrence: Recurrence) -> Iterator[tuple[str, object, list[Seen[Failure]]]]:
    key, failures = recurrence.key, recurrence.failures
    if recurrence.how == "elsewhere" and recurrence.kind != "folder":
        # A folder means something in one workspace only.
        for workspace in dict.fromkeys(seen.workspace for seen in failures):
            own = Recurrence(key, [seen for seen in failures if seen.workspace == workspace], recurrence.successes)
            where = own.cures[0].fix.attempt.folder if own.how == "elsewhere" else key
            yield f"{key} {workspace}", (workspace, _program(own.example.attempt), where), own.failures
    elif recurrence.how == "first" and recurrence.kind in ("program", "setup", "path"):
        words = recurrence.cures[0].fix.attempt.words
        yield key, (recurrence.workspaces, task(words), packages(words)), failures
    else:
        yield key, key, failures


def _change(failure: Failure, fix: Fix) -> Words:
    """What a fix did, in a form that is equal when another session did the same. Empty if it did nothing to tell."""
    words, failed = fix.attempt.words, failure.attempt.words
    if failure.kind == "folder":
        return ("root",) if fix.attempt.folder == "" and (fix.how == "elsewhere" or failure.name in words) else ()
    if failure.kind in ("pattern", "backslash"):
        return (fix.how,) * (fix.how == "instead")
    if fix.how == "elsewhere":
        return (fix.how, fix.attempt.folder or "")
    if fix.how == "first" or task(words) != task(failed):
        return (fix.how, head(words)[0] if fix.how == "instead" and failure.name == failed[0] else task(words))
    added, dropped = sorted(flags(words) - flags(failed)), sorted(flags(failed) - flags(words))
    if failure.kind in ("flag", "program") or added or words[0] != failed[0]:
        return (fix.how, words[0], *added)
    if new := [word for word in words if word not in failed]:
        return (fix.how, *new)
    return ("without", *dropped) if dropped or "arg" in failure.line else ()


def _is_plain(failure: Failure, fix: Fix) -> bool:
    """Whether one session is enough to show that this, and no edit in between, was the cure."""
    words, failed = fix.attempt.words, failure.attempt.words
    if failure.kind in ("work", "escape", "lines", "shell"):
        return False
    if fix.how == "first":
        prepares = purpose(words) in ("install", "build", "generate") or programs.sets_up_shell(words)
        return prepares and failure.kind in ("program", "setup", "path")
    if fix.how == "elsewhere" or failure.kind not in ("other", "denied", "path"):
        return True
    is_extended = set(failed) < set(words) and any(map(is_general, set(words) - set(failed)))
    return is_extended or failure.name == failed[0]
