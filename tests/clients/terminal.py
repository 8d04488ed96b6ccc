"""Just enough of a terminal to run an agent's screen, since only a prompt given there counts as the owner's."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress

SECONDS = 300
_SETTLING_SECONDS = 4
_ANSWERS = {
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b[c": b"\x1b[?62c",
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}
_CONTROL = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")


def run_until(is_done, command, *, cue=None, typed="", **options):
    """Run a program until `is_done()`, quit it with Ctrl-C, and return the words that it drew.

    Once it has drawn the `cue`, a line is typed.
    """
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True, **options)
    drawn = bytearray()

    def watch(seconds, is_over=lambda: False):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and process.poll() is None and not is_over():
            if select.select([ours], [], [], 0.1)[0]:
                drawn.extend(piece := os.read(ours, 65536))
                os.write(ours, b"".join(answer for question, answer in _ANSWERS.items() if question in piece))

    try:
        if cue:
            watch(SECONDS, lambda: cue.encode() in drawn)
            for keys in (typed, "\r"):
                watch(_SETTLING_SECONDS)
                os.write(ours, keys.encode())
        watch(SECONDS, is_done)
        watch(_SETTLING_SECONDS)
        for _ in range(60):
            os.write(ours, b"\x03")
            watch(0.4)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()
        os.close(ours)
        os.close(theirs)
    return " ".join(_CONTROL.sub(" ", drawn.decode(errors="replace")).split())
