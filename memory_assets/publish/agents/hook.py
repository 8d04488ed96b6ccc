"""The script that agents run: `python -I -S hook.py start|prompt|command|turn|end HOME AGENT`.

Whatever happens it exits 0, because a broken memory must not break the agent. The work is in `hooks/`, since Python
compiles a script anew at every run.
"""

import os
import sys

if __name__ == "__main__":
    try:
        # Without `site`, which takes longer than the hook, the package is not on the path.
        sys.path.append(__file__.rsplit(os.sep, 4)[0])
        from memory_assets.publish.agents.hooks.events import answer

        event, home, agent = sys.argv[1:]
        os.write(1, answer(event, home, agent, b"" if sys.stdin.isatty() else sys.stdin.buffer.read()).encode())
    finally:
        os._exit(0)
