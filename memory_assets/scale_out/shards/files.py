"""A shard on disk: its orders, a Parquet file of tasks, and a Parquet file for each group of results."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from memory_assets.store import Row
from memory_assets.store.locks import BusyError, file_lock

_ROW_GROUP = 500


@dataclass(frozen=True)
class Shard:
    """A worker never makes the folder, so one that purge has deleted stays deleted."""

    path: Path

    @property
    def orders(self) -> Path:
        """The settings that the shard was planned under. An edit of config.toml cannot send its text elsewhere."""
        return self.path / "orders.json"

    @property
    def tasks_file(self) -> Path:
        return self.path / "tasks.parquet"

    @property
    def is_open(self) -> bool:
        return self.tasks_file.exists()

    def withdraw(self) -> None:
        """No more of its tasks will start."""
        self.tasks_file.unlink(missing_ok=True)

    @contextmanager
    def claim(self) -> Iterator[bool]:
        """Whether the shard is this worker's to compute. A broker may deliver it late, or twice."""
        with ExitStack() as stack:
            try:
                stack.enter_context(file_lock(self.path / "lock", timeout=0))
            except (BusyError, FileNotFoundError):
                claimed = False
            else:
                claimed = self.is_open
                stack.callback(self.withdraw)
            yield claimed

    def wait(self, seconds: float) -> None:
        """Let the worker that holds the shard save the calls that it has under way."""
        with suppress(BusyError), file_lock(self.path / "lock", timeout=seconds):
            pass

    def tasks(self, size: int) -> Iterator[list[str]]:
        import pyarrow.parquet as pq

        with pq.ParquetFile(self.tasks_file) as file:
            for batch in file.iter_batches(size):
                yield batch["task"].to_pylist()

    def save(self, columns: Mapping[str, Sequence[Any]]) -> None:
        """Results are on disk, and whole, when this returns."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        table = pa.table(columns)
        draft = self.path / f"done-{table.num_rows}-{uuid4().hex}.draft"
        with draft.open("wb") as file:
            pq.write_table(table, file)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(draft.with_suffix(".parquet"))

    def results(self) -> Iterator[list[Row]]:
        """The saved rows, some hundreds at a time. A damaged file is passed over: the stage computes it again."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        rows: list[Row] = []
        for path in self.path.glob("done-*.parquet"):
            with suppress(pa.ArrowInvalid), pq.ParquetFile(path) as file:
                rows += file.read().to_pylist()
            if len(rows) >= _ROW_GROUP:
                yield rows
                rows = []
        if rows:
            yield rows

    def count_done(self) -> int:
        return sum(int(path.name.split("-")[1]) for path in self.path.glob("done-*.parquet"))


def shards_in(folder: Path) -> list[Shard]:
    return [Shard(path) for path in sorted(folder.glob("[0-9]*"))]


def deal(folder: Path, count: int, tasks: Iterable[str]) -> int:
    """Deal tasks out like cards, so that the shards are of one size and each starts with the newest."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema, remaining, total = pa.schema({"task": pa.string()}), iter(tasks), 0
    with ExitStack() as stack:
        writers: list[pq.ParquetWriter] = []
        while hand := list(islice(remaining, count * _ROW_GROUP)):
            for number in range(min(count, len(hand))):
                if number == len(writers):
                    shard = Shard(folder / f"{number:04}")
                    shard.path.mkdir(parents=True)
                    writers.append(stack.enter_context(pq.ParquetWriter(shard.tasks_file, schema)))
                writers[number].write_table(pa.table({"task": hand[number::count]}, schema))
            total += len(hand)
    return total
