"""Secrets that need no label: tokens in a vendor's format, private keys, and credentials in a URL."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from memory_assets.sources.secrets.looks import is_id, is_literal, is_random

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----"
    r"(?:(?:(?!-----BEGIN).)*?-----END [A-Z0-9 ]+-----|(?:(?:\s|\\n)+[\w+/=]{16,})*)",
    re.DOTALL | re.ASCII,
)
_IN_URL = re.compile(
    r"""://(?:[^\s/:"']{0,200}:(?!\d+[/?#])(?P<password>[^\s"'`]{1,200}?)@(?=[\w.\[\]-]+(?:[\s:/?,;)"'`]|$))
      | (?P<token>[\w-]{20,200})@
      | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<path>[\w/-]{20,})
      | api\.telegram\.org/(?:file/)?bot(?P<bot>\d+:[\w-]{30,}))""",
    re.VERBOSE,
)
_LONG_WORD = re.compile(r"(?<![\w+.=-])[\w+.=-]{20,}", re.ASCII)
# The rule set knows each format exactly, so it misses a token that was cut short or mistyped.
_COMMON_TOKEN = re.compile(
    r"""(?<![A-Za-z\d-])(?:
        (?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|pypi-AgE|AIza|ya29\.|GOCSPX-
          |hf_|npm_|gsk_|xai-|pplx-|dop_v1_|shpat_|lin_api_|ntn_|sbp_|hvs\.|AGE-SECRET-KEY-)(?P<body>[\w-]{16,})
      | A[KS]IA[A-Z\d]{16}\b
      | (?:SG\.|eyJ[\w-]{8,}\.)[\w-]{8,}\.[\w.-]*[\w-])""",
    re.VERBOSE | re.ASCII,
)
_BARE_KEY = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?!sha\d)[\w-]*[A-Za-z\d]{28}[\w-]*")
_LONGEST_TOKEN = 400
_CONTEXT = 80


def formatted_secrets(text: str) -> Iterator[tuple[int, int]]:
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    for found in _IN_URL.finditer(text) if "://" in text else ():
        part = found.lastgroup or ""
        if is_random(found[part]) if part == "token" else is_literal(found[part]) and not found[part].isupper():
            yield found.span(part)
    for word in _LONG_WORD.finditer(text):
        if known := [found for found in _COMMON_TOKEN.finditer(text, *word.span()) if _is_filled_in(found)]:
            yield from (found.span() for found in known)
        elif len(bare := word[0].rstrip(".")) <= _LONGEST_TOKEN and not is_id(bare) and is_random(bare):
            place = word.start(), word.start() + len(bare)
            yield from _by_rule_set(text, *place) or _by_look(text, *place)


def _is_filled_in(token: re.Match[str]) -> bool:
    return not token["body"] or is_random(token["body"])


def _by_rule_set(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Some rules want a vendor's name nearby. Most were written for code, and want a space where prose has a comma."""
    around = f"{text[max(start - _CONTEXT, 0) : end]} {text[end : end + _CONTEXT]}"
    secrets = {found.secret for found in _scanner().scan(around.encode(errors="replace")) if found.visible}
    places = ((text.find(secret, max(start - len(secret) + 1, 0), end + len(secret) - 1), secret) for secret in secrets)
    return [(at, at + len(secret)) for at, secret in places if at >= 0 and is_literal(secret) and not is_id(secret)]


def _by_look(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """A long random word by itself. In a path, a link or a block of Base64 it is an id or data."""
    is_apart = "/" not in text[start - 1 : start] + text[end : end + 1] and not text.startswith("AAAA", start)
    return [(start, end)] if is_apart and _BARE_KEY.fullmatch(text, start, end) else []


@cache
def _scanner() -> "Scanner":
    """Loading takes half a second, which most syncs never spend. Scanning uses no network."""
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)
