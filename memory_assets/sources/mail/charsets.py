"""Bytes to text in mail, where the declared charset is often missing, unknown or wrong."""

from memory_assets.sources.reading.text import decode

# Senders name the smaller set of a family and use the larger.
_SUPERSETS = {
    "ascii": "cp1252",
    "utf-8": "cp1252",
    "iso8859-1": "cp1252",
    "euc_kr": "cp949",
    "shift_jis_2004": "cp932",
}


def decode_as(data: bytes, charset: str | None) -> str:
    """The declared charset is believed only of what is not Unicode."""
    from chardet.registry import lookup_encoding

    declared = lookup_encoding((charset or "").lower().partition("*")[0].removeprefix("x-")) or "ascii"
    return decode(data, _SUPERSETS.get(declared, declared))
