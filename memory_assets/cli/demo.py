"""`memory demo`: the main job on an invented person's sources, in a scratch home."""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from memory_assets.cli.cards import print_outcome, print_provenance, print_queue
from memory_assets.cli.context import wants_json
from memory_assets.cli.output import print_json, progress_bar, say, short_path
from memory_assets.cli.sync import print_summary
from memory_assets.errors import UnavailableError

if TYPE_CHECKING:
    from memory_assets.api import Memory

commands = typer.Typer()

SOURCES = {"claude-code": "claude-code", "codex": "codex", "obsidian": "vault"}
# The demo plays Ines, who decides on the candidates that hold these words.
APPROVE = ("short answers", "use uv", "mock the database", "allergic")
REJECT = "greyhound"
CORRECT = ("Falmouth", "I live in Falmouth, Cornwall.")


@commands.command(rich_help_panel="Sources")
def demo(context: typer.Context) -> None:
    """Run the main job on example data, in a scratch home. Needs no API key."""
    from memory_assets.api import Memory
    from memory_assets.config import bundled

    scratch = Path(tempfile.mkdtemp(prefix="memory-demo-"))
    shutil.copytree(bundled("data/example"), scratch / "example")
    memory = Memory(scratch / "home", publish=False)
    for kind, folder in SOURCES.items():
        memory.add(kind, scratch / "example" / folder)
    if wants_json(context):
        print_json([{"home": memory.home} | memory.sync().model_dump()])
        return

    _step("memory sync", "an invented person's vault and agent sessions")
    with progress_bar() as listener:
        summary = memory.sync(on_progress=listener)
    if summary.waiting:
        raise UnavailableError(" ".join(summary.waiting))
    print_summary(summary)

    _step("memory queue", "nothing is published until she approves it")
    print_queue(memory.queue())
    approved = _review(memory)
    memory.publish()
    for scope in dict.fromkeys(found.scope for found in memory.memories()):
        _step(f"memory show {scope}", "what her agents load")
        say(memory.show(scope).rstrip())
    _step(f"memory why {approved[0][:8]}", "every line leads back to her own words")
    print_provenance(memory.why(approved[0]))
    _say_what_next(memory)


def _review(memory: "Memory") -> list[str]:
    def holding(*words: str) -> list[str]:
        return [found.id for word in words for found in memory.queue() if word in found.text]

    approved = holding(*APPROVE)
    _step(f"memory approve {' '.join(id_[:8] for id_ in approved)}")
    print_outcome(memory.approve(approved))
    for id_ in holding(REJECT):
        _step(f"memory reject {id_[:8]}", "true, but of no use to an agent")
        print_outcome(memory.reject(id_))
    for id_ in holding(CORRECT[0]):
        _step(f"memory correct {id_[:8]} {shlex.quote(CORRECT[1])}")
        print_outcome(memory.correct(id_, CORRECT[1]))
    return approved


def _say_what_next(memory: "Memory") -> None:
    program = (
        "memory" if shutil.which("memory") else shlex.quote(short_path(str(Path(sys.executable).with_name("memory"))))
    )
    here = f"{program} --home {shlex.quote(str(memory.home))}"
    say(("\nGo on with this example:", "bold"))
    say(f"  {here} review\n  {here} search 'retry logic'\n  {here} serve")
    say(("Or start on your own history:", "bold"))
    say(f"  {program} init\n  {program} sync\n  {program} review")


def _step(command: str, comment: str = "") -> None:
    say((f"\n$ {command}", "bold cyan"), (f"  # {comment}" if comment else "", "dim"))
