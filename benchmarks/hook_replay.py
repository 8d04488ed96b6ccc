"""How many later repeats the hooks would have met, and how often they would have spoken for nothing.

    python -m benchmarks.hook_replay CLAUDE_FOLDER… [--keep FOLDER] [--show]

Every lesson that review offers after the first half of a history's sessions is approved. The second half's prompts and
commands then go to the hooks' matching, as if no memory were loaded already. A repeat is a prompt or a failure that
mining the whole history counts as evidence for an approved habit or pitfall. Any other reminder counts as one for
nothing, though it may well be apt: `--show` prints them.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from memory_assets import Memory, QueueFilter
from memory_assets.publish.agents.hooks.reminders import Reminder, for_output, for_prompt, reminder

_MIDDLE = """select quantile_disc(day, 0.5) as day from (
    select min(day) as day from (select thread_id, day from inbox union select thread_id, day from event_log)
    group by thread_id)"""
_REPEATS = """select distinct v.event_id, v.candidate_id from evidence v
    join memories m on m.id = v.candidate_id and m.type = '{}'
    anti join (from sightings where is_fix) g
        on (g.lesson_id, g.event_id, g.quote) = (v.claim_id, v.event_id, v.quote)"""
_PROMPTS = "select id, workspace, text from events where role = 'owner' and day > '{}'"
_COMMANDS = "select id, workspace, command, coalesce(error, '') as error from commands where day > '{}'"


def approve_first_half(history: Path, home: Path) -> None:
    memory = Memory(home, publish=False)
    memory.add("claude-code", history)
    memory.sync(until="source_files")
    memory.sync(last=memory.sql(_MIDDLE)[0]["day"], until="memory_queue")
    memory.approve([card.id for card in memory.queue(QueueFilter(offered=True)) if card.evidence != "said"])
    memory.sync(until="memory_queue")


def replay(memory: Memory, type_: str, query: str, hook: Callable[..., list[Reminder]], show: bool) -> str:
    lessons = memory.sql("select id, scope, type, text from memories where origin in ('repeated', 'observed')")
    known = [reminder(*lesson.values(), lesson["text"]) for lesson in lessons]
    later = {row.pop("id"): row for row in memory.sql(query.format(memory.sql(_MIDDLE)[0]["day"]))}
    repeats = {tuple(row.values()) for row in memory.sql(_REPEATS.format(type_)) if row["event_id"] in later}
    met, spoken, idle = 0, 0, 0
    for id_, row in later.items():
        scopes = ("user", "agent:claude-code", f"workspace:{row.pop('workspace')}")
        found = hook([lesson for lesson in known if lesson.scope in scopes], *row.values())
        apt = sum((id_, lesson.id) in repeats for lesson in found)
        met, spoken, idle = met + apt, spoken + bool(found), idle + bool(found and not apt)
        if show and found and not apt:
            print(f"    {[text[:200] for text in row.values()]}\n      -> {[lesson.line for lesson in found]}")
    approved = sum(lesson["type"] == type_ for lesson in lessons)
    return f"{approved} {type_}s: met {met} of {len(repeats)}; spoke at {spoken} of {len(later)}, {idle} for nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="Keep the homes in this folder, and use those that are there.")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for history in options.histories:
            if not (home := (options.keep or Path(scratch)) / history.name).exists():
                approve_first_half(history, home)
            memory = Memory(home)
            prompts = replay(memory, "habit", _PROMPTS, lambda known, text: for_prompt(known, text, ()), options.show)
            commands = replay(memory, "pitfall", _COMMANDS, for_output, options.show)
            print(f"{history.name}\n  prompts, {prompts}\n  commands, {commands}", flush=True)


if __name__ == "__main__":
    main()
