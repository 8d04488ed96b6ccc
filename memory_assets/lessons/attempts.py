"""What one session's commands show: the steps that worked, those that failed, and what worked after each failure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from memory_assets.lessons import programs
from memory_assets.lessons.error_lines import LONGEST_LINE, Cause, Kind, find_cause
from memory_assets.lessons.programs import Words, flags, head, only_looks, program, purpose, task
from memory_assets.lessons.shell import Step, bare, locate, parse
from memory_assets.models import Frozen

LOOK_AHEAD = 8
"""How many commands later a success can still be the answer to a failure."""
NO_REASON = re.compile(r"Hook PreToolUse\S* denied this tool|Permission to use \w+")
"""How an agent reports a refusal that gave no reason of its own."""
_FORMS_OF_A_TASK = 6
_LONGEST_WORD = 200
_WORKTREE = re.compile(r"^(?:.*/)?\.?worktrees/[^/]+/?")
_HOME = re.compile(r"(?:/[a-z])?/(?:Users|home)/[^/]+")


class Command(NamedTuple):
    id: str
    command: str
    cwd: str | None
    outcome: str
    error: str | None


class Attempt(Frozen):
    """A step that was run."""

    command_id: str
    words: Words
    quote: str
    root: str
    """The folder that the session started in."""
    folder: str | None
    """Below the root, or None if it ran somewhere else."""
    setup: Words = ()
    """What its line ran first to prepare the shell, such as `source .venv/bin/activate &&`."""


class Fix(Frozen):
    how: Literal["instead", "first", "elsewhere"]
    """It ran in place of what failed, or before that was run again, or it is the same in another folder."""
    attempt: Attempt


class Failure(Frozen):
    attempt: Attempt
    kind: Kind
    line: str
    name: str
    fixes: tuple[Fix, ...]
    passed_unchanged: bool
    """The same command soon worked, so the cause was the code, or chance."""


@dataclass
class _Run:
    command: Command
    steps: list[Step]
    attempts: list[Attempt]
    worked: list[Attempt]
    fault: tuple[int, Cause] | None
    """Which step failed, and why."""


def read_session(commands: Sequence[Command]) -> tuple[list[Attempt], list[Failure]]:
    """The successes that are more than a look round, each form once, and the failures that could be pitfalls."""
    folders = sorted({locate("/", command.cwd or "") for command in commands}, key=len)
    runs = [_run(command, folders) for command in commands]
    failures, has_moved = [], False
    for index, run in enumerate(runs):
        has_moved = has_moved or any(step.folder != "." or step.words[0] == "cd" for step in run.steps)
        if run.fault and (failure := _failure(run, *run.fault, runs[index + 1 : index + 1 + LOOK_AHEAD], has_moved)):
            failures.append(failure)
    return list(_successes(runs)), failures


def _successes(runs: list[_Run]) -> Iterator[Attempt]:
    seen: set[tuple[Words, str | None]] = set()
    forms: Counter[str] = Counter()
    for run in runs:
        setup: Words = ()
        for attempt in run.worked:
            words = attempt.words
            if programs.sets_up_shell(words):
                setup = (*words, "&&")
            elif not only_looks(words) and (words, attempt.folder) not in seen:
                seen.add((words, attempt.folder))
                forms[task(words)] += 1
                if forms[task(words)] <= _FORMS_OF_A_TASK:
                    yield attempt.model_copy(update={"setup": setup}) if setup else attempt


def _run(command: Command, folders: list[str]) -> _Run:
    cwd = locate("/", command.cwd or "")
    root = next(folder for folder in folders if below(cwd, folder) is not None)
    steps = parse(command.command)
    attempts = [_attempt(command.id, step, cwd, root) for step in steps]
    worked = [
        attempt
        for attempt, step in zip(attempts, steps, strict=True)
        if command.outcome == "succeeded" and step.after not in ("&", "||") and step.before != "||"
    ]
    return _Run(command, steps, attempts, worked, _fault(command, steps) if steps and command.error else None)


def _attempt(command_id: str, step: Step, cwd: str, root: str) -> Attempt:
    found = _HOME.match(cwd)
    home = found[0] if found else "~"
    folder = locate(cwd, re.sub(r"^~", lambda _: home, step.folder))
    words = [word.replace(f"{folder}/", "").replace(f"{home}/", "~/") for word in step.words]
    return Attempt(
        command_id=command_id,
        words=tuple(word[:_LONGEST_WORD] for word in words),
        quote=step.text.partition("\n")[0][:LONGEST_LINE],
        root=root,
        folder=below(folder, root),
    )


def below(folder: str, root: str) -> str | None:
    """A folder's path from a root, or None if it lies outside. A worktree inside the root is a root again."""
    prefix = f"{root.rstrip('/')}/"
    if not f"{folder}/".startswith(prefix):
        return None
    return _WORKTREE.sub("", f"{folder}/".removeprefix(prefix)).rstrip("/")


def _fault(command: Command, steps: list[Step]) -> tuple[int, Cause] | None:
    output = command.error or ""
    if command.outcome == "blocked":
        acting = [index for index, step in enumerate(steps) if not only_looks(step.words)] or [0]
        reason = _reason(output)
        named = [index for index, step in enumerate(steps) if program(head(step.words)[0]) in _mentioned(reason)]
        index = max(named or acting, key=lambda index: programs.is_hazard(steps[index].words))
        return index, Cause("refusal", reason)
    for index, step in enumerate(steps):
        if line := _swallowed(step, steps[index + 1 :], output):
            return index, Cause("lines", line)
    cause = find_cause(output)
    if not cause:
        return None
    index = max(range(len(steps)), key=lambda index: _suspicion(steps[index], cause, output))
    if "\\!" in output and "!" in steps[index].text and "\\!" not in command.command:
        return index, cause._replace(kind="escape")
    return index, cause


def _swallowed(step: Step, later: list[Step], output: str) -> str:
    """The complaint of a program that was given the next line's command as an argument."""
    if step.after != "\n" or not later:
        return ""
    own = (line[:LONGEST_LINE] for line in output.splitlines() if line.startswith(f"{step.words[0]}: "))
    return next((line for line in own if later[0].words[0] in line.split(": ")[1:]), "")


def _reason(refusal: str) -> str:
    """A hook's own words, without the agent's preamble and the path of the hook."""
    line = refusal.strip().partition("\n")[0][:LONGEST_LINE].removesuffix("</tool_use_error>")
    return re.sub(r"^(?:<tool_use_error>|PreToolUse:\w+ hook [\w ]+: (?:\[.*?\]: )?)", "", line) or line


def _mentioned(reason: str) -> list[str]:
    return [] if NO_REASON.match(reason) else re.findall(r"[\w-]+", reason)


def _suspicion(step: Step, cause: Cause, output: str) -> tuple[bool, ...]:
    """How well an error fits a step. Of equals the first is taken, since `&&` stops there."""
    name = program(head(step.words)[0])
    return (
        (cause.kind == "pattern" and cause.line.endswith(tuple(step.words)))
        or (bool(cause.name) and any(_is_named(word, cause.name) for word in step.words)),
        cause.line.lower().startswith((f"{name}:", f"usage: {task(step.words)}")),
        cause.kind in ("path", "other") and bool(_operand_in(step.words, cause.line)),
        not only_looks(step.words) and not programs.sets_up_shell(step.words),
        f"{task(step.words)} " in output,
        not programs.is_utility(step.words) and task(step.words) != "git add",
    )


def _is_named(word: str, name: str) -> bool:
    word = bare(word)
    if word.startswith("-"):
        flag, name = word.partition("=")[0].lstrip("-"), name.partition("=")[0].lstrip("-")
        return flag == name or (len(name) == 1 and not word.startswith("--") and name in flag)
    return name in (word, program(word), *word.split(",")) or word.startswith(f"{name}/")


def _operand_in(words: Words, line: str) -> str:
    """The word of a command that a line names, perhaps as the end of a longer path."""
    for word in sorted(words[1:] or words, key=len, reverse=True):
        path = bare(word).removeprefix("./").rstrip("/.")
        if len(path) > 1 and not path.startswith("-") and word not in head(words)[1:]:
            before, found, after = line.rpartition(path)
            if found and not before[-1:].isalnum() and not after[:1].isalnum():
                return word
    return ""


def _failure(run: _Run, index: int, cause: Cause, later: list[_Run], has_moved: bool) -> Failure | None:
    attempt = run.attempts[index]
    cause = _in_context(cause, attempt.words, run.steps[index].words)
    fixes, passed_unchanged = _answers(attempt, cause, [step for each in later for step in each.worked])
    if has_moved and _is_astray(attempt, cause, fixes):
        cause = cause._replace(kind="folder", name=_operand_in(attempt.words, cause.line))
    elif not _is_about_command(cause, attempt.words, is_masked=run.command.outcome == "masked"):
        return None
    return Failure(
        attempt=attempt,
        kind=cause.kind,
        line=cause.line,
        name=cause.name,
        fixes=tuple(fixes),
        passed_unchanged=passed_unchanged,
    )


def _in_context(cause: Cause, words: Words, typed: Words) -> Cause:
    """The cause, now that it is known which command it is about."""
    named = next((word for word in words if cause.name and _is_named(word, cause.name)), "")
    flags = [word for word in words if word.startswith("--") and word != "--"]
    if cause.kind == "usage":
        return cause._replace(kind="flag", name=flags[0]) if len(flags) == 1 else cause._replace(kind="other")
    if cause.kind == "flag" and named.startswith("-"):
        is_letter = len(cause.name.lstrip("-")) == 1 and not named.startswith("--")
        return cause._replace(name=f"-{cause.name[-1]}" if is_letter else named.partition("=")[0])
    if cause.kind in ("flag", "task") and not named:
        return cause._replace(kind="other")
    if cause.kind == "path":
        is_program = cause.from_shell and head(typed)[0] in cause.line.split(": ") and typed[0] != "cd"
        return cause._replace(name=head(words)[0] if is_program else _operand_in(words, cause.line))
    if cause.kind == "other" and not cause.from_shell and purpose(words) in ("lint", "format", "typecheck"):
        return cause._replace(kind="work")
    return cause


def _is_astray(attempt: Attempt, cause: Cause, fixes: list[Fix]) -> bool:
    """Whether it was meant for the root, but ran in a folder that an earlier `cd` had left the shell in."""
    if not attempt.folder:
        return False
    top = attempt.folder.partition("/")[0]
    is_from_root = cause.kind == "path" and bare(cause.name).removeprefix("./").partition("/")[0] == top
    return is_from_root or any(fix.how == "elsewhere" and fix.attempt.folder == "" for fix in fixes)


def _is_about_command(cause: Cause, words: Words, *, is_masked: bool) -> bool:
    if cause.kind in ("refusal", "pattern", "escape", "lines"):
        return True
    if "--help" in words or (programs.runs_own_code(words) and cause.kind not in ("program", "setup")):
        return False
    if only_looks(words):
        # A search that finds nothing is how an agent learns, and a file that it prints may hold any error.
        is_own = cause.from_shell or cause.line.startswith(f"{task(words)}:")
        return cause.kind in ("flag", "program", "setup") if not is_masked or is_own else False
    if cause.kind == "work":
        return purpose(words) not in ("lint", "format")
    return cause.kind != "path" or not (programs.is_plumbing(words) or cause.name.startswith(("/", "~")))


def _answers(failed: Attempt, cause: Cause, later: list[Attempt]) -> tuple[list[Fix], bool]:
    """What may have cured a failure, the earliest first, and whether it passed with nothing done."""
    found: list[Fix] = []
    between: list[Attempt] = []
    for attempt in later:
        if _is_retry(attempt.words, failed.words, cause):
            if attempt.folder != failed.folder and not between:
                return found + [Fix(how="elsewhere", attempt=attempt)] * (attempt.folder is not None), False
            if between:
                # Part of a cure is no cure, so one hazard among the steps rules them all out.
                is_safe = not any(programs.is_hazard(step.words) for step in between)
                return found + [Fix(how="first", attempt=step) for step in between[-3:] if is_safe], False
            if attempt.words == failed.words:
                return found, True
        elif _could_prepare(attempt.words, failed.words, cause):
            between.append(attempt)
        elif len(found) < 3 and _stands_in(attempt.words, failed.words, cause):
            if programs.is_hazard(attempt.words):
                break
            found.append(Fix(how="instead", attempt=attempt))
    return found, False


def _is_retry(words: Words, failed: Words, cause: Cause) -> bool:
    """What is missing is missing whichever file the task is run on."""
    is_alike = task(words) == task(failed) and words[0] == failed[0] and flags(words) <= flags(failed)
    return words == failed or (is_alike and cause.kind in ("program", "setup", "task"))


def _stands_in(words: Words, failed: Words, cause: Cause) -> bool:
    """Whether a command is another way to do what the failed one was for."""
    if "--help" in words or (only_looks(words) and not only_looks(failed)) or words[-1] == "run":
        return False
    is_same_task = task(words) == task(failed)
    operands = {program(word) for word in failed[1:] if not word.startswith("-") and word not in head(failed)} - {""}
    shares_operand = any(program(word) in operands for word in words)
    wraps = not is_same_task and all(program(word) in map(program, words) for word in head(failed))
    if cause.kind == "refusal":
        # Another spelling of what a hook refuses would be a way round the hook.
        is_asked_for = words[0] != failed[0] and program(words[0]) in _mentioned(cause.line)
        return is_asked_for or (wraps and shares_operand and words[0] == "git" and programs.is_utility(failed))
    if cause.kind == "ignored":
        return False
    if cause.kind == "pattern":
        return any(word != bare(word) and bare(word.rpartition("=")[2]) in cause.line for word in words if "*" in word)
    if cause.kind in ("flag", "task") and any(_is_named(word, cause.name) for word in words) and is_same_task:
        return False
    is_same_purpose = purpose(failed) is not None and purpose(words) == purpose(failed)
    if cause.kind in ("program", "task", "setup") or cause.name == failed[0]:
        is_respelled = words[1:] == failed[1:] != () or head(words)[1:] == head(failed)[1:] != ()
        if is_same_task and cause.kind == "setup" and cause.name.isupper():
            # Without the variable, the same task can only have worked by leaving out what needs it.
            return any("env" in word or cause.name in word for word in words)
        is_typed = cause.kind == "program" and cause.name in failed
        return is_same_task or wraps or is_same_purpose or is_respelled or (is_typed and shares_operand)
    return is_same_task or wraps or (shares_operand and words[0] == failed[0] != "git")


def _could_prepare(words: Words, failed: Words, cause: Cause) -> bool:
    if cause.kind in ("refusal", "flag", "pattern", "ignored") or task(words) == task(failed):
        return False
    if programs.sets_up_shell(words) or programs.is_hazard(words):
        return True
    if cause.kind == "setup" and cause.name.isupper():
        return any(".env" in word for word in words) and not only_looks(words)
    if only_looks(words) or programs.runs_own_code(words) or _stands_in(words, failed, cause):
        return False
    if programs.is_plumbing(words):
        return words[0] in (failed[0], "mkdir", "chmod", "cp") and task(words) not in ("git add", "git commit")
    return purpose(words) not in ("test", "lint", "typecheck", "check")
