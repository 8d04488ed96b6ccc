import json
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx

from memory_assets import Memory
from memory_assets.web.publisher import Debounced


def test_serve_prints_its_link_and_publishes_what_is_owed_when_it_is_stopped(home):
    command = [sys.executable, "-m", "memory_assets", "--home", home.path, "--json", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            address, _, token = json.loads(server.stdout.readline())["app"].partition("/?token=")
            httpx.post(
                f"{address}/v1/memories",
                json={"text": "I drink green tea."},
                headers={"Authorization": f"Bearer {token}"},
                timeout=120,
                trust_env=False,
            ).raise_for_status()
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    assert address.startswith("http://127.0.0.1:")
    assert "green tea" in home.published()
    assert "approved_memories" not in home.memory.status().out_of_date


def test_a_port_in_use_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = home.cli("serve", "--port", taken.getsockname()[1])
    assert ran.code == 1
    assert "is in use. Choose another with --port." in ran.err


def test_up_prints_both_links_and_reports_it_when_dagster_exits(home, monkeypatch):
    @contextmanager
    def failing_dagster(memory, port, app_port):
        with subprocess.Popen([sys.executable, "-c", "raise SystemExit(3)"]) as process:
            yield process

    monkeypatch.setattr(Memory, "dagster", failing_dagster)
    ran = home.cli("--json", "up", "--port", 0, "--dagster-port", 3456)
    assert ran.rows[0]["dagster"] == "http://127.0.0.1:3456"
    assert "/?token=" in ran.rows[0]["app"]
    assert ran.code == 1
    assert "Dagster exited with status 3" in ran.err


def test_a_burst_of_requests_is_one_run_and_closing_does_not_lose_it():
    runs = []
    debounced = Debounced(lambda: runs.append(1), quiet=3600, latest=3600)
    for _ in range(5):
        debounced.request()
    debounced.close()
    assert runs == [1]


def test_work_runs_without_a_pause_once_it_is_overdue_and_again_after_a_failure(caplog):
    ran = threading.Semaphore(0)

    def failing():
        ran.release()
        raise ValueError("the owner's words")

    debounced = Debounced(failing, quiet=3600, latest=0)
    for _ in range(2):
        debounced.request()
        assert ran.acquire(timeout=60)
    debounced.close()
    assert "ValueError" in caplog.text
    assert "owner's words" not in caplog.text
