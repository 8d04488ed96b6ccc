import os
import shutil
import signal
import socket
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from importlib.util import find_spec

import pytest

from memory_assets.store.vectors import vector_cache_file
from tests.homes import ScratchHome
from tests.llm_server import LlmServer
from tests.scale_out.history import PASSWORD, reply, use_broker, workers, write_history

pytestmark = [
    pytest.mark.skipif(not find_spec("dagster_celery"), reason="the celery extra is not installed"),
    pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed"),
]

CONCURRENCY = 2


def rows(home):
    with closing(sqlite3.connect(vector_cache_file(home.store.home))) as cache:
        vectors = dict(cache.execute("select key, vector from vectors"))
    runs = home.column("select (id, type, chunk_id, event_ids, model, result, input_tokens)::text from analysis_runs")
    return {
        "runs": sorted(runs),
        "facets": home.column("select f::text from facets f order by id"),
        "queue": home.pending(),
        "vectors": vectors,
    }


def steps(home):
    """How the steps of each run on the workers ended, oldest run first."""
    import dagster as dg

    with dg.DagsterInstance.from_config(str(home.path / "dagster")) as instance:
        runs = instance.get_runs(dg.RunsFilter(job_name="compute_shards"), ascending=True)
        return [
            (run.status.name, Counter(step.status.name for step in instance.get_run_step_stats(run.run_id)))
            for run in runs
        ]


def test_two_workers_give_the_in_process_rows_though_one_is_killed_midway(home, tmp_path):
    history = write_history(tmp_path / "history.jsonl", 40)
    (tmp_path / "alone").mkdir()
    alone = ScratchHome(tmp_path / "alone")
    with LlmServer(reply) as server:
        server.configure(alone.path)
        alone.memory.add("jsonl", history)
        (extracted,) = alone.run_stages(index=True)["facets"]
        needed = len(server.requests)

    with LlmServer() as server:
        server.configure(home.path, concurrency=CONCURRENCY)
        port = use_broker(home.path)
        home.memory.add("jsonl", history)
        with workers(home.path, 2) as pids:
            both_calling = threading.Barrier(2 * CONCURRENCY, lambda: os.kill(pids[0], signal.SIGKILL), 90)

            def kill_once_both_are_calling(request):
                both_calling.wait()
                return reply(request)

            # Each of these answers waits for the others, which takes every connection of both workers.
            server.script(*[reply] * 6, *[kill_once_both_are_calling] * (2 * CONCURRENCY))
            server.default = reply
            summary = home.memory.sync()
            left_in_redis = everything_in_redis(port)

    assert not both_calling.broken
    assert rows(home) == rows(alone)
    assert len(rows(home)["facets"]) == 40
    assert len(rows(home)["vectors"]) >= 40
    # Only the calls that the killed worker had under way were made again.
    assert len(server.requests) == needed + CONCURRENCY
    assert summary.model_calls == extracted.counts["model_calls"]
    assert "A worker stopped" in summary.waiting[0]
    (extraction, ended), embedding = steps(home)
    assert (extraction, ended["SUCCESS"]) == ("FAILURE", 1 + 3)
    assert embedding == ("SUCCESS", {"SUCCESS": 1 + 4})

    assert b"compute_shard" in left_in_redis
    assert b"beehives" not in left_in_redis
    assert not [path for path in home.files_holding("beehives") if path.startswith(("dagster", "cache"))]
    assert home.files_holding(PASSWORD) == ["config.toml"]
    assert not list((home.path / "cache" / "shards").iterdir())
    with pytest.raises(ProcessLookupError):
        os.kill(pids[1], 0)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def everything_in_redis(port):
    import redis

    with redis.Redis("127.0.0.1", port, password=PASSWORD) as client:
        readers = {b"string": client.get, b"hash": client.hgetall, b"list": lambda key: client.lrange(key, 0, -1)}
        return repr(
            [readers[kind](key) for key in client.scan_iter() if (kind := client.type(key)) in readers]
        ).encode()
