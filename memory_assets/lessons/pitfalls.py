"""`lessons/pitfall`: failures that come back in other sessions and are not about the code, with what worked instead."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from memory_assets.lessons import attempt_cache, programs
from memory_assets.lessons.attempt_cache import Seen
from memory_assets.lessons.attempts import NO_REASON, Attempt, Failure, Fix
from memory_assets.lessons.error_lines import Kind
from memory_assets.lessons.forms import (
    GAP,
    LONGEST_CARD,
    code,
    is_general,
    listed,
    place,
    reduced,
    statement,
    template,
    usual,
)
from memory_assets.lessons.programs import Words, flags, head, program, purpose, task
from memory_assets.lessons.records import Lesson, Sighting, replace_lessons
from memory_assets.models import USER_SCOPE
from memory_assets.reports import Report
from memory_assets.store import Store

SESSIONS = 2
_LEAST_CONFIDENCE = 0.25

_KEPT: dict[Kind, tuple[float, float]] = {
    "flag": (0.7, 0.85),
    "program": (0.55, 0.85),
    "task": (0.55, 0.85),
    "setup": (0.45, 0.8),
    "ignored": (0.7, 0.7),
    "folder": (0.6, 0.7),
    "refusal": (0.6, 0.75),
    "pattern": (0.45, 0.6),
    "escape": (0.5, 0.6),
    "lines": (0.5, 0.6),
    "path": (0.25, 0.65),
    "other": (0.42, 0.7),
    "work": (0.0, 0.6),
}
"""The chance that a card from two sessions is worth keeping: without a fix, and with one."""
_OF_THE_SHELL: tuple[Kind, ...] = ("pattern", "escape", "lines")
_OF_A_PROJECT: tuple[Kind, ...] = ("task", "ignored", "folder", "path", "work")
"""The same words in another project are another matter."""


def mine_pitfalls(store: Store) -> Report:
    sessions = attempt_cache.refresh(store)
    with store.read() as db:
        failures, successes = attempt_cache.failures_and_successes(db)
    lessons = find_pitfalls(failures, successes)
    with store.write() as db:
        report = replace_lessons(db, "pitfall", lessons)
    report.counts["sessions read"] = sessions
    return report


def find_pitfalls(failures: Iterable[Seen[Failure]], successes: Iterable[Seen[Attempt]]) -> list[Lesson]:
    alike: defaultdict[str, list[Seen[Failure]]] = defaultdict(list)
    for seen in failures:
        alike[_key(seen)].append(seen)
    by_program: defaultdict[str, list[Seen[Attempt]]] = defaultdict(list)
    for success in successes:
        by_program[_program(success.record)].append(success)
    pitfalls = _joined(_Pitfall(key, own, by_program) for key, own in alike.items())
    lessons = (_lesson(pitfall) for pitfall in pitfalls if len(pitfall.sessions) >= SESSIONS and pitfall.scope)
    return [lesson for lesson in lessons if lesson.confidence >= _LEAST_CONFIDENCE]


def _key(seen: Seen[Failure]) -> str:
    """What failures have in common when they are one pitfall."""
    failure = seen.record
    words = failure.attempt.words
    match failure.kind:
        case "pattern" | "escape" | "lines" | "folder":
            subject = ""
        case "program" | "setup" | "ignored" | "task":
            subject = failure.name
        case "flag":
            subject = f"{_program(failure.attempt)} {failure.name}"
        case "refusal":
            subject = task(words) if NO_REASON.match(failure.line) else template(failure.line)
        case "path" | "work":
            subject = f"{task(words)} {statement(failure.line)} {failure.name}"
        case "other":
            subject = f"{_program(failure.attempt)} {template(failure.line, words)}"
    return f"{failure.kind} {seen.workspace if failure.kind in _OF_A_PROJECT else ''} {subject}"


class _Cure(NamedTuple):
    session: str
    failure: Failure
    fix: Fix


@dataclass
class _Pitfall:
    key: str
    failures: list[Seen[Failure]]
    """The oldest first."""
    successes: Mapping[str, list[Seen[Attempt]]]
    """By program."""

    @cached_property
    def kind(self) -> Kind:
        return self.typical[0].record.kind

    @cached_property
    def sessions(self) -> set[str]:
        return {seen.session for seen in self.failures}

    @cached_property
    def typical(self) -> list[Seen[Failure]]:
        """The failures that a card speaks of: those of the commonest cause, folder and task."""
        own = [seen for seen in self.failures if _task(seen) != "cd"] or self.failures
        for trait in (_key, lambda seen: seen.record.kind == "folder" and seen.record.attempt.folder, _task):
            spread = Counter(value for value, _ in dict.fromkeys((trait(seen), seen.session) for seen in own))
            own = [seen for seen in own if trait(seen) == spread.most_common(1)[0][0]]
        return own

    @cached_property
    def form(self) -> Words:
        """The command that fails, as the card gives it."""
        first = self.typical[0].record
        words = first.attempt.words
        if self.kind == "program" and first.name in map(program, words):
            return (first.name,)
        if programs.runs_own_code(words):
            return reduced(words, flags(words))
        if self.kind in ("flag", "folder", "task"):
            return tuple(dict.fromkeys([*head(words), first.name])) if first.name else head(words)
        if self.kind in ("refusal", "ignored", "program", "setup", *_OF_THE_SHELL):
            return head(words)
        if len({seen.session for seen in self.typical}) > 1:
            return usual((seen.session, seen.record.attempt.words) for seen in self.typical)
        heads = [head(seen.record.attempt.words) for seen in self.failures]
        shared = takewhile(lambda alike: len(set(alike)) == 1 and alike[0] != "--", zip(*heads, strict=False))
        start = tuple(alike[0] for alike in shared)
        return start if start[1:] else head(words)

    @cached_property
    def counterexamples(self) -> list[Seen[Attempt]]:
        """Successes of the card's command in other sessions since, with nothing that the failures lacked."""
        return [
            seen
            for seen in self._namesakes
            if seen.order > self.failures[0].order
            and seen.session not in self.sessions
            and not (self._added(seen.record) or seen.record.setup)
        ]

    @cached_property
    def cures(self) -> list[_Cure]:
        """Every sighting of the fix that most sessions found, if there is reason to trust it."""
        found: defaultdict[tuple[str, ...], list[_Cure]] = defaultdict(list)
        plain = set()
        for seen in self.failures:
            for index, fix in enumerate(seen.record.fixes):
                if change := _change(seen.record, fix):
                    found[change].append(_Cure(seen.session, seen.record, fix))
                    if (index == 0 or fix.how == "first") and _is_plain(seen.record, fix):
                        plain.add(change)
        trusted = [change for change, own in found.items() if _spread(own) >= SESSIONS or change in plain]
        best = max(trusted, key=lambda change: (_spread(found[change]), change in plain), default=None)
        return found[best] if best else self._contrast

    @cached_property
    def how(self) -> str | None:
        return self.cures[0].fix.how if self.cures else None

    @cached_property
    def _contrast(self) -> list[_Cure]:
        """A flag that the command has whenever it works, and never when it fails."""
        added = [self._added(seen.record) for seen in self._namesakes]
        if self.kind != "other" or not added or not set.intersection(*added):
            return []
        cures = [
            _Cure(seen.session, self.typical[0].record, Fix(how="instead", attempt=seen.record))
            for seen in self._namesakes
            if not programs.is_hazard(seen.record.words)
        ]
        return cures if _spread(cures) >= SESSIONS else []

    @cached_property
    def _namesakes(self) -> list[Seen[Attempt]]:
        workspaces = {seen.workspace for seen in self.failures}
        return [
            seen
            for seen in self.successes.get(_program(self.typical[0].record.attempt), [])
            if seen.workspace in workspaces and set(self.form) - {GAP} <= set(seen.record.words)
        ]

    def _added(self, success: Attempt) -> set[str]:
        return flags(success.words) - self._tried

    @cached_property
    def _tried(self) -> set[str]:
        return {flag for seen in self.failures for flag in flags(seen.record.attempt.words)}

    @cached_property
    def scope(self) -> str | None:
        failure = self.typical[0].record
        words = failure.attempt.words
        workspaces = {seen.workspace for seen in self.failures} - {None}
        is_machines = (
            self.kind in _OF_THE_SHELL
            or (self.kind == "flag" and programs.is_plumbing(words))
            or (self.kind == "program" and self.form == (failure.name,) and self.how in (None, "instead"))
        )
        if is_machines or len(workspaces) > 1:
            return USER_SCOPE
        return f"workspace:{workspaces.pop()}" if workspaces else None


def _task(seen: Seen[Failure]) -> str:
    return task(seen.record.attempt.words)


def _program(attempt: Attempt) -> str:
    return task(attempt.words).partition(" ")[0]


def _spread(cures: list[_Cure]) -> int:
    return len({cure.session for cure in cures})


def _joined(pitfalls: Iterable[_Pitfall]) -> Iterator[_Pitfall]:
    """Things that are missing until the same step has been run are one pitfall."""
    by_cure: defaultdict[object, list[_Pitfall]] = defaultdict(list)
    for pitfall in pitfalls:
        if pitfall.kind in ("program", "setup") and pitfall.how == "first":
            fix = pitfall.cures[0].fix
            by_cure[task(fix.attempt.words), _new_operands(fix)].append(pitfall)
        else:
            yield pitfall
    for own in by_cure.values():
        failures = sorted((seen for pitfall in own for seen in pitfall.failures), key=lambda seen: seen.order)
        yield _Pitfall(own[0].key, failures, own[0].successes)


def _new_operands(fix: Fix) -> Words:
    """What an install installs. Each package is a matter of its own."""
    words = fix.attempt.words
    return tuple(word for word in words if word not in head(words) and word[0] != "-" and purpose(words) != "build")


def _change(failure: Failure, fix: Fix) -> tuple[str, ...]:
    """What a fix did, in a form that is equal when another session did the same. Empty if it did nothing to tell."""
    words, failed = fix.attempt.words, failure.attempt.words
    if failure.kind == "folder":
        is_at_root = fix.attempt.folder == "" and (fix.how == "elsewhere" or failure.name in words)
        return ("root",) if is_at_root else ()
    if failure.kind == "pattern":
        return ("quoted",)
    if fix.how == "elsewhere":
        return (fix.how, fix.attempt.folder or "")
    if fix.how == "first" or task(words) != task(failed):
        return (fix.how, program(head(words)[0]) if failure.name in failed[:1] else task(words))
    added = sorted(flags(words) - flags(failed))
    if failure.kind in ("flag", "program") or added:
        return (fix.how, words[0], *added)
    new = [word for word in words if word not in failed]
    return (fix.how, *new) if new else ()


def _is_plain(failure: Failure, fix: Fix) -> bool:
    """Whether one session is enough to show that this, and no edit in between, was the cure."""
    if fix.how == "first":
        prepares = purpose(fix.attempt.words) in ("install", "build", "generate")
        return failure.kind in ("program", "setup") and (prepares or programs.sets_up_shell(fix.attempt.words))
    if failure.kind == "other":
        failed = set(failure.attempt.words)
        return failed < set(fix.attempt.words) and any(map(is_general, set(fix.attempt.words) - failed))
    return failure.kind not in ("work", "escape", "lines")


def _lesson(pitfall: _Pitfall) -> Lesson:
    text, advice = _problem(pitfall), _advice(pitfall)
    cures = pitfall.cures if advice and len(text) + len(advice) < LONGEST_CARD else []
    seen = [Sighting(event_id=each.record.attempt.command_id, quote=each.record.line) for each in pitfall.failures]
    seen += [Sighting(event_id=fix.attempt.command_id, quote=fix.attempt.quote, is_fix=True) for _, _, fix in cures]
    cured = (
        f", and the fix was seen to work in {_spread(cures)}" if cures else ". No fix that is safe to advise was seen"
    )
    return Lesson(
        key=pitfall.key,
        text=f"{text} {advice}" if cures else text,
        scope=pitfall.scope or USER_SCOPE,
        confidence=round(_confidence(pitfall, is_advised=bool(cures)), 2),
        reasoning=f"It failed this way in {len(pitfall.sessions)} sessions{cured}.",
        sightings=tuple(seen),
    )


def _confidence(pitfall: _Pitfall, *, is_advised: bool) -> float:
    chance = _KEPT[pitfall.kind][is_advised]
    if chance:
        # Each further session makes an accident less likely.
        chance += (0.95 - chance) * (1 - 0.85 ** (len(pitfall.sessions) - SESSIONS))
    if pitfall.kind in (*_OF_THE_SHELL, "folder", "ignored"):
        return chance
    unchanged = {seen.session for seen in pitfall.failures if seen.record.passed_unchanged}
    # Behind a pipe a success is not sure, so one such session weighs little against an error that speaks for itself.
    chance *= 1 - (len(unchanged) / len(pitfall.sessions)) ** (1 if pitfall.kind in ("work", "other", "path") else 2)
    return chance if _is_occasional(pitfall) else chance * _constancy(pitfall)


def _is_occasional(pitfall: _Pitfall) -> bool:
    """Whether the command is right, and fails only where something is not in place."""
    return pitfall.how in ("first", "elsewhere") or (pitfall.kind == "setup" and pitfall.how is None)


def _constancy(pitfall: _Pitfall) -> float:
    """How far it is true that the command, as the card gives it, fails."""
    worked = pitfall.counterexamples
    if pitfall.kind in ("program", "flag", "task") and worked and worked[-1].order > pitfall.failures[-1].order:
        # It has been installed, upgraded or written since.
        return 0.35
    failing = len(pitfall.sessions) / (len(pitfall.sessions) + len({seen.session for seen in worked}))
    return min(1.0, 0.3 + failing * 1.4)


def _problem(pitfall: _Pitfall) -> str:
    first = pitfall.typical[0].record
    command, error = code(" ".join(pitfall.form)), _error(pitfall)
    match pitfall.kind:
        case "pattern":
            return f"The shell is zsh: an unquoted glob that matches no file fails the command with {error}."
        case "escape":
            return f"A `!` in a command reaches the program as `\\!`, even in quotes, so {command} fails with {error}."
        case "lines":
            return f"A multi-line command can reach the shell as one line: {command} then fails with {error}."
        case "folder":
            return (
                f"The shell keeps its working directory, so after {code(f'cd {first.attempt.folder}')}, "
                f"{command} fails with {error}."
            )
        case "ignored":
            return f"Git ignores {code(first.name)}, so {command} on it fails with {error}."
        case "refusal":
            return f"{command} is refused with {error}."
    others = [seen.record.attempt.words for seen in pitfall.failures if _task(seen) != _task(pitfall.typical[0])]
    if others and pitfall.kind == "flag":
        return f"{listed([command, code(' '.join([*head(others[0]), first.name]))])} fail with {error}."
    if _is_occasional(pitfall):
        return f"{command} can fail with {error}."
    return f"{command} fails with {error}."


def _error(pitfall: _Pitfall) -> str:
    """The line itself where sessions agree on it, and else what their lines have in common."""
    if pitfall.kind == "refusal" and (bare_refusal := NO_REASON.match(pitfall.typical[0].record.line)):
        return code(f"{bare_refusal[0]} {GAP}" if bare_refusal.end() < len(bare_refusal.string) else bare_refusal[0])
    own = [seen for seen in pitfall.failures if _key(seen) == _key(pitfall.typical[0])]
    lines = Counter(line for line, _ in dict.fromkeys((statement(seen.record.line), seen.session) for seen in own))
    line, sessions = max(lines.items(), key=lambda item: (item[1], not item[0].lower().startswith("usage")))
    is_agreed = sessions > 1 and sessions * 2 > len({seen.session for seen in own})
    if (is_agreed and pitfall.kind not in ("folder", *_OF_THE_SHELL)) or pitfall.kind in (
        "flag",
        "program",
        "task",
        "setup",
    ):
        return code(line)
    failure = pitfall.typical[0].record
    return code(template(failure.line, (*failure.attempt.words, failure.line.rpartition(": ")[2])))


def _advice(pitfall: _Pitfall) -> str:
    if not pitfall.cures:
        return ""
    _, failure, fix = pitfall.cures[0]
    if pitfall.kind == "pattern":
        return "Quoting it worked."
    if fix.how == "elsewhere" or pitfall.kind == "folder":
        return f"It worked from {place(fix.attempt.folder or '')}."
    words = fix.attempt.words
    if _spread(pitfall.cures) > 1:
        form = usual((cure.session, cure.fix.attempt.words) for cure in pitfall.cures)
    elif fix.how == "first":
        form = reduced(words, {word for word in words if is_general(word) or programs.sets_up_shell(words)})
    else:
        new = {word for word in words if word not in failure.attempt.words and is_general(word)}
        form = reduced(words, {*new, *pitfall.form})
    if programs.is_hazard(form):
        return ""
    if fix.how == "first":
        return f"Running {code(' '.join(form))} first worked."
    if set(form) <= {*pitfall.form, GAP, "--"}:
        return "It worked without that." if pitfall.kind == "flag" else ""
    return f"{code(' '.join(form))} worked."
