"""The path that format 1's `connect` wrote into Claude Code's settings. It runs `publish/agents/hook.py`."""

import os
import sys

if __name__ == "__main__":
    hook = os.sep.join([__file__.rsplit(os.sep, 3)[0], "publish", "agents", "hook.py"])  # noqa: PTH118
    os.execv(sys.executable, [sys.executable, "-I", "-S", hook, *sys.argv[1:]])
