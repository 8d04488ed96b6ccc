"""A recurring failure in two plain sentences: what fails with which error, and what was seen to work.

The error is always the code span after "with". The hook for failed commands finds a memory by it.
"""

import re
from collections import Counter

from memory_assets.lessons import programs
from memory_assets.lessons.faults import NO_REASON
from memory_assets.lessons.forms import GAP, code, is_general, place, reduced, statement, template, usual
from memory_assets.lessons.programs import Words, flags, head, task
from memory_assets.lessons.recurrences import Recurrence, has_brackets, spread

_BRACKETED = re.compile(r"[\w.@-]*\[[^\]/]+\]|\([^)/]+\)")


def problem(recurrence: Recurrence) -> str:
    example = recurrence.example
    command, error = _shown(recurrence.form), code(_error(recurrence))
    match recurrence.kind:
        case "pattern":
            return _of_globs(recurrence, command, error)
        case "escape":
            return f"A `!` in a command reaches the program as `\\!`, even in quotes, so {command} fails with {error}."
        case "backslash":
            return f"The shell drops the backslashes of an unquoted Windows path, so {command} fails with {error}."
        case "lines":
            return f"A multi-line command can reach the shell as one line: {command} then fails with {error}."
        case "shell":
            return f"In this shell a command can fail with {error}."
        case "folder":
            move = code(f"cd {example.attempt.folder}")
            return f"The shell keeps its working directory, so after {move}, {command} fails with {error}."
        case "ignored":
            return f"Git ignores {code(example.name)}, so {command} on it fails with {error}."
        case "refusal":
            return f"{command} is refused with {error}."
        case "flag":
            tasks = (seen.record.attempt.words for seen in recurrence.failures)
            if other := next((words for words in tasks if task(words) != task(example.attempt.words)), None):
                return f"{command} and {_shown((*head(other), example.name))} fail with {error}."
    if recurrence.how == "elsewhere" and example.attempt.folder is not None:
        return f"From {place(example.attempt.folder)}, {command} fails with {error}."
    is_sure = not recurrence.is_occasional and not recurrence.counterexamples
    return f"{command} {'fails' if is_sure else 'can fail'} with {error}."


def _of_globs(recurrence: Recurrence, command: str, error: str) -> str:
    paths = [seen.record for seen in recurrence.failures if has_brackets(seen.record)]
    if not paths:
        return f"The shell is zsh: an unquoted glob that matches no file fails the command with {error}."
    found = _BRACKETED.search(paths[0].line)
    brackets = f"brackets, as in {code(found[0])}," if found else "brackets"
    if len(paths) < len(recurrence.failures):
        return f"The shell is zsh: an unquoted path with {brackets} or a glob that matches no file fails with {error}."
    return f"The shell, zsh, takes {brackets} for a glob, so {command} on an unquoted path fails with {error}."


def advice(recurrence: Recurrence) -> str:
    """Empty if no fix was seen, or none that may be advised."""
    if not recurrence.cures:
        return ""
    _, failure, fix = recurrence.cures[0]
    if recurrence.kind == "pattern":
        return "Quoting it worked."
    if recurrence.kind == "backslash":
        return "Forward slashes worked."
    if fix.how == "elsewhere" or recurrence.kind == "folder":
        return f"It worked from {place(fix.attempt.folder or '')}."
    form = _fix_form(recurrence)
    if programs.is_hazard(form):
        return ""
    if fix.how == "first":
        return f"Running {_shown(form)} first worked."
    if (recurrence.kind == "flag" and failure.name in form) or not set(form) <= {
        *recurrence.form,
        *failure.attempt.words,
        GAP,
        "--",
    }:
        return f"{_shown(form)} worked."
    if recurrence.kind in ("flag", "program"):
        return "It worked without that."
    if dropped := flags(failure.attempt.words) - flags(fix.attempt.words):
        return f"It worked without {_shown(tuple(sorted(dropped)))}."
    return "It worked with fewer arguments." if len(fix.attempt.words) < len(failure.attempt.words) else ""


def _fix_form(recurrence: Recurrence) -> Words:
    _, failure, fix = recurrence.cures[0]
    words, failed = fix.attempt.words, failure.attempt.words
    if recurrence.lacks_program and fix.how == "instead" and failed[1:2] and failed[1] in words[1:]:
        # Only the program was changed, and the change holds for whatever it is run on.
        return words[: words.index(failed[1], 1)]
    if spread(recurrence.cures) > 1:
        return usual((cure.session, cure.fix.attempt.words) for cure in recurrence.cures)
    if fix.how == "first":
        return words if len(words) <= len(head(words)) + 2 else reduced(words, set(filter(is_general, words)))
    return reduced(words, {*recurrence.form, *(word for word in words if word not in failed and is_general(word))})


def _error(recurrence: Recurrence) -> str:
    """The line itself where sessions agree on it, and else what their lines have in common."""
    example, own = recurrence.example, recurrence.of_main_cause
    if refusal := NO_REASON.match(example.line):
        return refusal[0] if refusal[0] == example.line else f"{refusal[0]} {GAP}"
    lines = Counter(line for line, _ in dict.fromkeys((statement(seen.record.line), seen.session) for seen in own))
    line, sessions = max(lines.items(), key=lambda item: (not item[0].lower().startswith("usage"), item[1]))
    is_agreed = sessions > 1 and sessions * 2 > len({seen.session for seen in own})
    names_cause = recurrence.kind in ("flag", "program", "task", "setup")
    if names_cause or (is_agreed and recurrence.kind not in ("folder", "pattern", "lines")):
        return line
    return template(example.line, (example.line.rpartition(": ")[2],))


def _shown(words: Words) -> str:
    return code(" ".join(words))
