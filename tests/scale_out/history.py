"""A backfill to share out, a model that answers it, and real workers."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta

from tests.llm_server import claim, claims

PASSWORD = "only-for-tests"


def write_history(path, count, days=10):
    """One thread a message. The first few days are enough to make a sync import them."""
    events = (
        {
            "id": f"m{n}",
            "thread": f"t{n}",
            "ts": f"{date(2024, 3, 1) + timedelta(n % days)}T09:{n % 60:02}:00Z",
            "role": "owner",
            "channel": "agent",
            "text": f"I keep {n + 2} beehives behind the glasshouse.",
        }
        for n in range(count)
    )
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return path


def reply(request):
    """A claim for a thread's message, and none for a whole day."""
    said = re.findall(r"I keep \d+ beehives behind the glasshouse\.", request.user)
    if len(said) != 1 or "## self_knowledge" not in request.system:
        return claims()
    # An entry in the message's own words would be embedded first, and leave the workers nothing to embed.
    return claims(claim(said[0], said[0].replace("I keep", "Keeps")))


def use_broker(home, shards=4):
    """Name a broker on a free loopback port in the config.toml of the home at this path, and return the port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (home / "config.toml").open("a") as config:
        config.write(f'\n[celery]\nbroker = "redis://:{PASSWORD}@127.0.0.1:{port}/0"\nshards = {shards}\n')
    return port


@contextmanager
def workers(home, count):
    """Run `memory workers`, and give the workers' process ids once they are ready."""
    command = [sys.executable, "-c", "from memory_assets.cli import main; main()", "--home", home, "--json"]
    with subprocess.Popen([*command, "workers", "--count", str(count)], stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["pids"]
        finally:
            process.terminate()
