"""The `memory` command: parse, call the facade, print."""

import atexit
import gc
import sys
from collections.abc import Sequence

from memory_assets.errors import is_interrupted_query

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        _spare_the_collector()
    try:
        from memory_assets.cli.app import run  # Here, so that Ctrl-C is quiet while the commands load too.

        run(sys.argv[1:] if arguments is None else arguments)
    except (KeyboardInterrupt, Exception) as error:
        if _comes_from_ctrl_c(error):
            raise SystemExit(INTERRUPTED) from None
        if isinstance(error, MemoryError):
            raise SystemExit(
                "Error: The memory ran out. Nothing stored is lost: close other programs and try again."
            ) from None
        raise


def _spare_the_collector() -> None:
    """Imports make a million objects that all live to the end. Searching them for cycles took a fifth of a command."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _comes_from_ctrl_c(error: BaseException | None) -> bool:
    """Native code disguises it: an extension that is loading wraps it, and DuckDB puts another error in its place."""
    seen = set()
    # An error that was raised again while it was being handled is its own cause.
    while error is not None and id(error) not in seen:
        if isinstance(error, KeyboardInterrupt) or is_interrupted_query(error):
            return True
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return False
