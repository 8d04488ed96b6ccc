"""A stage's error as Dagster may store it. Its log outlives a purge, and a library's message can quote the owner."""

import traceback
from collections.abc import Callable
from typing import TypeVar

import dagster as dg

from memory_assets.sync.runs import cause_of

Result = TypeVar("Result")


class StageFailure(dg.Failure):
    """Dagster gets the cause and the frames. The command that launched the run gets the error itself."""

    def __init__(self, error: Exception) -> None:
        super().__init__(cause_of(error), metadata={"frames": "".join(traceback.format_tb(error.__traceback__))})
        self.error = error


def guarded(work: Callable[[], Result]) -> Result:
    try:
        return work()
    except Exception as error:
        failure = StageFailure(error)
    raise failure  # Out here it has no context, which Dagster would store too.
