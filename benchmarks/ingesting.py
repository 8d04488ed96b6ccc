"""From files to stored, searchable rows."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import history
from benchmarks.measuring import Result, python, seconds, started_home
from memory_assets import Memory


def transcripts(folder: Path, scale: float) -> Iterator[Result]:
    megabytes = round(200 * scale)
    root = history.write_transcripts(folder / "claude", megabytes)

    def bare() -> None:
        for path in root.rglob("*.jsonl"):
            with path.open("rb") as lines:
                for line in lines:
                    json.loads(line)

    memory = started_home(folder, "raw_events")
    memory.add("claude-code", root)
    baseline, ours = min(seconds(bare), seconds(bare)), seconds(lambda: memory.sync(until="raw_events"))
    detail = f"{megabytes} MB, {memory.status().events:,} events: {ours:.1f} s against {baseline:.1f} s."
    yield Result("Ingesting transcripts / json.loads", ours / baseline, 6, detail)


def keywords(folder: Path, scale: float) -> Iterator[Result]:
    import lancedb
    import pyarrow as pa
    from lancedb.index import FTS

    from memory_assets.search.index.tables import TOKENIZER

    count = round(100_000 * scale)
    root = history.write_events(folder / "events", count)
    rows = pa.Table.from_pylist(list(history.events(count)))

    def bare() -> None:
        table = lancedb.connect(folder / "bare").create_table("rows", rows)
        table.create_index("text", config=FTS(with_position=True, **TOKENIZER))

    memory = started_home(folder, "keyword_index")
    memory.add("jsonl", root)
    baseline, ours = seconds(bare), seconds(lambda: memory.sync(until="keyword_index"))
    detail = f"{count:,} events: {ours:.1f} s against {baseline:.1f} s."
    yield Result("File to keyword search / bare LanceDB", ours / baseline, 5, detail)


def idle(folder: Path, scale: float) -> Iterator[Result]:
    memory = Memory(folder / "home")
    memory.add("obsidian", history.write_vault(folder / "vault", round(5000 * scale)))
    memory.sync()
    sync = ("-m", "memory_assets", "--home", memory.home, "--json", "sync")
    rounds = [(python(*sync).seconds, python("-c", "import duckdb, polars, pydantic").seconds) for _ in range(7)]
    ours, baseline = (median(times) for times in zip(*rounds, strict=True))
    detail = f"{memory.sources()[0].files:,} files: {ours:.2f} s against {baseline:.2f} s, medians of 7."
    yield Result("Idle sync / three imports", ours / baseline, 3, detail)

    heavy = {"dagster", "lancedb", "onnxruntime"}
    probe = "import sys, memory_assets.cli as c\ntry: c.main(sys.argv[1:])\nfinally: print(*sys.modules)"
    loaded = {
        name
        for command in ("--help", "queue", "show")
        for name in heavy.intersection(python("-c", probe, "--home", memory.home, command).output.split())
    }
    yield Result("Heavy imports in --help, queue and show", len(loaded), 0, " ".join(sorted(loaded)))


def streaming(folder: Path, scale: float) -> Iterator[Result]:
    for kind, name, megabytes, write in (
        ("mail", "all.mbox", round(2000 * scale), history.write_mbox),
        ("chatgpt", "conversations.json", round(500 * scale), history.write_conversations),
    ):
        memory = Memory(folder / kind)
        memory.add(kind, write(folder / name, megabytes))
        run = python("-m", "memory_assets", "--home", memory.home, "--json", "sync", "--until", "raw_events")
        (folder / name).unlink()
        detail = f"{memory.status().events:,} events in {run.seconds:.0f} s."
        yield Result(f"Peak MB for a {megabytes} MB {name}", run.peak_megabytes, 1000, detail)
