import subprocess
import sys

from tests.conftest import ROOT


def test_the_short_soak_ends_every_round_in_the_undisturbed_state():
    command = [sys.executable, "-m", "benchmarks.soak", "--kills", "4", "--others", "1", "--seed", "7"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("same state") == 8
