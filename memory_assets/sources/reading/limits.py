"""Bounds far above real use, so that a damaged file is refused quickly instead of filling the memory."""

from memory_assets.errors import InvalidInputError

MIB = 1024 * 1024

MAX_RECORD_BYTES = 64 * MIB
"""One line, array element, message or note."""
MAX_NESTING = 500
"""Levels of JSON that are always read. The parsers give up at about twice as many."""
MAX_ZIP_MEMBERS = 1_000_000
MAX_EXPANSION = 200
"""How many times larger than its packed size a file may become. JSON packs about tenfold."""


def record_too_large() -> InvalidInputError:
    return InvalidInputError(
        f"A record is over the record size limit of {MAX_RECORD_BYTES // MIB} MiB.",
        "Shorten or remove that record.",
    )


def nested_too_deeply() -> InvalidInputError:
    return InvalidInputError(
        f"A record is over the nesting limit of {MAX_NESTING} levels.", "Flatten or remove that record."
    )


def check_expansion(packed: int, unpacked: int) -> None:
    """Refuse a compressed file that is both large and packed more tightly than real data can be."""
    if unpacked > max(MAX_RECORD_BYTES, packed * MAX_EXPANSION):
        raise InvalidInputError(
            f"A compressed file is over the expansion limit of {MAX_EXPANSION} times its packed size.",
            "If you trust it, unpack it and add the folder.",
        )
