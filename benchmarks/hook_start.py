"""How long the session-start hook takes, against a bare start of the same Python.

    python benchmarks/hook_start.py [--runs N]

The hook prints a full workspace file and an agent's file for a folder inside a git repository. The two commands take
turns, each through a shell as Claude Code starts them, and their medians are compared. The target is 3 times.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from memory_assets import Memory
from memory_assets.config import Home
from memory_assets.publish.delivery import publish_files
from memory_assets.store import Store

MEMORIES = 40


def installed_hook(root: Path) -> str:
    """Fill a home, connect Claude Code in a scratch folder, and return the command that it would run."""
    os.environ["CLAUDE_CONFIG_DIR"] = str(root / "claude")
    memory = Memory(root / "home", publish=False)
    for number in range(MEMORIES):
        text = f"Service {number} is deployed from its own branch, and only after its contract tests have passed."
        memory.remember(text, scope="workspace:kiln", type="workspace_convention")
    memory.remember("Ask before rewriting history.", scope="agent:claude-code")
    publish_files(Store(Home(memory.home)))
    memory.connect("claude-code")
    settings = json.loads((root / "claude" / "settings.json").read_text())
    return str(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"])


def timed(command: str, request: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, shell=True, input=request, capture_output=True, text=True, check=True)
    return (time.perf_counter() - start) * 1000, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=60)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "kiln"
        (project / ".git").mkdir(parents=True)
        (project / ".git" / "config").write_text('[remote "origin"]\n\turl = git@example.org:ines/kiln.git\n')
        hook, request = installed_hook(Path(scratch)), json.dumps({"cwd": str(project / "src")})
        printed = timed(hook, request)[1]
        if "Service" not in printed:
            raise SystemExit("The hook did not print the workspace's memory.")
        python = shlex.quote(sys.executable)
        commands = {
            "hook": hook,
            "python -c pass": f"{python} -c pass",
            "python -I -S -c pass": f"{python} -I -S -c pass",
        }
        rounds = [{name: timed(command, request)[0] for name, command in commands.items()} for _ in range(runs)]
    medians = {name: median(times[name] for times in rounds) for name in commands}
    print(f"hook: {medians['hook']:.0f} ms for {len(printed):,} characters, median of {runs}")
    for name in list(commands)[1:]:
        print(f"{name}: {medians[name]:.0f} ms; the hook takes {medians['hook'] / medians[name]:.1f} times that")


if __name__ == "__main__":
    main()
