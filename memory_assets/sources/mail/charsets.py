"""Bytes to text in mail, where the declared charset is often missing, unknown or wrong."""

from contextlib import suppress

from memory_assets.sources.reading.text import clean, decode

# Senders name the smaller set of a family and use the larger.
_ALIASES = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "sjis": "cp932",
    "windows-31j": "cp932",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "iso-8859-1": "cp1252",
    "iso-2022-jp": "iso2022_jp_ext",
    "unicode-1-1-utf-7": "utf-7",
}


def decode_as(data: bytes, charset: str | None) -> str:
    name = (charset or "utf-8").lower().partition("*")[0].removeprefix("x-")
    if not data.isascii():
        # Text in another charset is almost never valid UTF-8 by chance.
        with suppress(UnicodeError):
            return clean(data.decode("utf-8-sig"))
    if name not in ("utf-8", "utf8", "us-ascii", "ascii"):
        with suppress(LookupError, ValueError):
            return clean(data.decode(_ALIASES.get(name, name), "replace"))
    return decode(data)
