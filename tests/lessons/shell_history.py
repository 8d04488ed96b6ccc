"""Invented sessions of shell commands, and the lessons that they give."""

from dataclasses import dataclass
from datetime import date, timedelta

from memory_assets.lessons.attempt_cache import History, Seen
from memory_assets.lessons.pitfalls import find_pitfalls
from memory_assets.lessons.programs import is_plumbing
from memory_assets.lessons.project_commands import find_commands
from memory_assets.lessons.shell_sessions import Command, read_session
from memory_assets.sources.reading.shell_calls import ShellCall
from tests.sources.agents.invented import as_lines, claude_tool, claude_user, save

FIRST_DAY = date(2026, 3, 2)
WORTH_OFFERING = 0.45


@dataclass
class Ran:
    """A command. A plain string stands for one that worked in the root."""

    command: str
    output: str = ""
    code: int | None = 0
    folder: str = ""


def fails(command, output, folder=""):
    return Ran(command, output, 1, folder)


def refused(command, output):
    return Ran(command, output, None)


def pitfalls(*sessions, least=WORTH_OFFERING, **options):
    return [lesson for lesson in find_pitfalls(_read(sessions, **options)) if lesson.confidence >= least]


def commands(*sessions, **options):
    failures, successes = _read(sessions, **options)
    return find_commands(History(failures, [seen for seen in successes if not is_plumbing(seen.record.words)]))


def texts(lessons):
    return [lesson.text for lesson in lessons]


def write_session(home, number, session, root="/code/kiln"):
    """As a transcript of Claude Code, in a source of the home."""
    records = [claude_user(f"s{number}-prompt", "ok")]
    for index, ran in enumerate(map(_as_ran, session)):
        output = f"Exit code {ran.code}\n{ran.output}" if ran.code else ran.output
        call = {"command": ran.command}
        records += claude_tool(f"s{number}-{index}", "Bash", call, content=output, is_error=ran.code != 0)
    where = {"sessionId": f"s{number}", "cwd": root, "timestamp": f"{FIRST_DAY + timedelta(number)}T09:00:00Z"}
    save(home.folder / "claude" / f"s{number}.jsonl", as_lines(record | where for record in records))
    home.memory.add("claude-code", home.folder / "claude")


def _as_ran(item):
    return Ran(item) if isinstance(item, str) else item


def _read(sessions, workspaces=("kiln",), root="/code/{workspace}"):
    """One session a day, in the workspaces by turns."""
    successes, failures = [], []
    for number, session in enumerate(sessions):
        workspace = workspaces[number % len(workspaces)]
        folder = root.format(workspace=workspace, number=number)
        own = [_command(f"{number}-{index}", _as_ran(item), folder) for index, item in enumerate(session)]
        worked, failed = read_session(own)
        where = (f"s{number}", workspace, FIRST_DAY + timedelta(number))
        order = {command.id: number * 1000 + index for index, command in enumerate(own)}
        successes += [Seen(attempt, *where, order[attempt.command_id]) for attempt in worked]
        failures += [Seen(failure, *where, order[failure.attempt.command_id]) for failure in failed]
    return History(failures, successes)


def _command(id_, ran, root):
    call = ShellCall(id_, "", ran.command, None, None, "", "")
    if ran.code is None:
        call.blocked(ran.output)
    else:
        call.exited(ran.code, ran.output)
    return Command(id_, ran.command, f"{root}/{ran.folder}", call.outcome, call.error or None)
