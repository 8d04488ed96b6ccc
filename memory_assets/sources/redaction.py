"""Removes credentials from text before it is stored."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from memory_assets.models import Event, Span

REDACTED = "[REDACTED]"

_BLANK = re.compile(r"\$[{(]|\$[A-Z_]+\W*$|%(?:s|\w+%)\W*$|<\w.*|\{.*\}|\{\{|\[REDACTED|(?i:your[-_ ]|[*x.…]+$)")
_CODE = re.compile(
    r"\$?[A-Za-z_.]+(?:[(\[]|[(\[].*[)\],;])$|\$[a-z_]*pass|(?:os|process|self|this|env|config|settings|var)\."
    r"|(?:true|false|null|none|nil|undefined|str|string|bytes|int|bool|password|secret|token)\W*$",
    re.IGNORECASE,
)
_FUNCTION_WORD = re.compile(
    r"a|an|the|in|on|at|not|no|now|too|so|very|still|also|always|never|only|just|being|my|what|that|for|to|of"
    r"|and|or|but|with|by|i|it|is|there|here|again",
    re.IGNORECASE,
)
_STATE = re.compile(
    r"same|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long|short|empty|blank|missing|fine|ok|safe|set"
    r"|kept|sent|different|secure|optional|required|hidden|unknown|expired",
    re.IGNORECASE,
)


def _is_literal(value: str) -> bool:
    """Not a blank to fill in, such as `${TOKEN}` or `<password>`."""
    return not _BLANK.match(value)


def _is_value(value: str) -> bool:
    """Of unquoted text: not a variable, a call or a type either."""
    return _is_literal(value) and not _CODE.match(value)


def _is_random(value: str) -> bool:
    return len(value) >= 8 and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_key(value: str) -> bool:
    return _is_value(value) and (_is_random(value) or (len(value) >= 24 and value.isalnum()))


def _is_password(value: str) -> bool:
    """Not how a sentence about a password goes on: "is wrong", "is stored in"."""
    word = value.rstrip(".,;:!?)")
    return _is_value(value) and _is_passphrase(word) and not re.fullmatch("[a-z]+(?:ed|ly|ing)", word)


def _is_passphrase(words: str) -> bool:
    return not _STATE.fullmatch(words) and not any(map(_FUNCTION_WORD.fullmatch, words.split()))


class _Rule(NamedTuple):
    hints: tuple[str, ...]
    """The pattern runs only on text that holds one of these, in any case. Most text holds none."""
    pattern: re.Pattern[str]
    """Its last matching group is the secret."""
    confirms: Callable[[str], bool]


def _rule(hints: str, pattern: str, confirms: Callable[[str], bool] = bool) -> _Rule:
    return _Rule(tuple(hints.split()), re.compile(pattern, re.ASCII), confirms)


def _token(hints: str, pattern: str, confirms: Callable[[str], bool] = bool) -> _Rule:
    return _rule(hints, rf"(?<![A-Za-z0-9-])({pattern})", confirms)


_ASSIGNED = r"""["'`*]{0,2}[ \t]*(?::=|=>|[:=](?!=))\**[ \t]*"""
_QUOTED = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|“([^”\n]{1,200})”)"""
_PASSWORD = r"(?:password|passwd|passphrase|passcode)"
_KEY = r"(?:(?:api|access|secret|private|account|auth|app|signing|encryption|master)[_ -]?key|token|secret)"
_SAID = r"(?: (?:for|to|of|on|at)(?: [\w.@'-]+){1,4}?)? (?:is|was)(?: now| still)?:? +"

_RULES = (
    _rule(
        "-----begin",
        r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----"
        r"(?:(?:(?!-----BEGIN).)*?-----END [A-Z0-9 ]+-----|(?:\s+[\w+/=]{16,})*))",
    ),
    _token("sk-", r"sk-[\w-]{20,}", lambda key: _is_random(key) or not key.islower()),
    _token("k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]|github_pat)_\w{20,}"),
    _token("glpat- xox xapp- pypi-age", r"(?:glpat-|xox[a-z]-|xapp-|pypi-AgE)[\w-]{10,}"),
    _token("akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("aiza ya29. gocspx-", r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}"),
    _token(
        "hf_ npm_ gsk_ xai- pplx- dop_v1_ shpat_ lin_api_ ntn_ sbp_ hvs.",
        r"(?:hf_|npm_|gsk_|xai-|pplx-|dop_v1_|shpat_|lin_api_|ntn_|sbp_|hvs\.)[A-Za-z0-9]{24,}[\w-]*",
    ),
    _token("sg.", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    _token("age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    _rule(":aa", r"(?<!\d)(\d{8,10}:AA[\w-]{30,})"),
    _rule("eyj", r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*[\w-])"),
    _rule("://", r"://[^\s/:@]{0,200}:([^\s/?]{1,200})@", _is_literal),
    _rule("://", r"://([\w-]{20,200})@", _is_random),
    _rule("hooks", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    _rule(
        "sig= signature= credential= token= key= auth=",
        r"(?i)[?&;](?:x-(?:amz|goog)-[a-z-]*)?(?:sig|signature|credential|token|key|auth)=([\w%+/=.~-]{12,})",
    ),
    _rule("bearer", r"(?i)bearer +([\w.~+/=-]{12,})", _is_key),
    _rule("authorization", rf"""(?i)authorization{_ASSIGNED}["']?(?:basic|token|bot) +([\w.+/=-]{{8,}})"""),
    _rule("curl", r"""\s(?:-u|--user)[ =]["']?[^\s:]{1,100}:([^\s"']+)""", _is_value),
    _rule("pass", rf"(?i)(?:{_PASSWORD}|_pass)(?:{_ASSIGNED}|{_SAID}){_QUOTED}", _is_literal),
    _rule("pass pwd", rf"""(?i)(?:{_PASSWORD}|_pass|[;_]pwd)=([^\s"'`=][^\s"'`]*)""", _is_value),
    _rule(
        "pass",
        rf"""(?i)(?:{_PASSWORD}(?:{_ASSIGNED}|{_SAID})|--password )([^\s"'`“=]\S{{2,}})""",
        _is_password,
    ),
    _rule(
        "pass",
        rf"(?im)\b(?:my|our) (?:[\w-]+ )?{_PASSWORD}{_SAID}((?:\w+ ){{0,7}}\w+)\.?(?:$|(?<=\.) )",
        _is_passphrase,
    ),
    _rule("pin", rf"(?i)\bpin(?: code| number)?(?:{_ASSIGNED}|{_SAID})(\d{{4,8}})\b"),
    _rule("key token secret", rf"""(?i){_KEY}(?:{_ASSIGNED}|{_SAID})["'`]?([^\s"'`,;&]{{8,}})""", _is_key),
)

_ANY_HINT = re.compile("|".join(sorted({re.escape(hint) for rule in _RULES for hint in rule.hints})))


def redact_text(text: str) -> str:
    """The text with `[REDACTED]` in place of each credential."""
    return _replaced(text, _secrets(text))


def redact(event: Event) -> Event:
    """The event with no credential in its text, title, remote or metadata, and its spans moved to match."""
    secrets = _secrets(event.text)
    changes = {
        name: redacted
        for name in ("title", "remote", "meta")
        if (value := getattr(event, name)) and (redacted := _redact_value(value)) != value
    }
    if secrets:
        changes["text"] = _replaced(event.text, secrets)
        if event.spans:
            moved = (Span(kind, _moved(start, secrets), _moved(end, secrets)) for kind, start, end in event.spans)
            changes["spans"] = tuple(span for span in moved if span.start < span.end)
    return event.model_copy(update=changes) if changes else event


def _redact_value(value: Any) -> Any:
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, dict):
        return {key: _redact_value(item) for key, item in value.items()}
    return type(value)(map(_redact_value, value)) if type(value) in (list, tuple) else value


def _secrets(text: str) -> list[tuple[int, int]]:
    """The ranges to remove, in order and apart."""
    lowered = text.lower()
    if not _ANY_HINT.search(lowered):
        return []
    found = sorted(
        match.span(group)
        for rule in _RULES
        if any(map(lowered.__contains__, rule.hints))
        for match in rule.pattern.finditer(text)
        if rule.confirms(match[group := match.lastindex or 0])
    )
    merged: list[tuple[int, int]] = []
    for start, end in found:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _replaced(text: str, secrets: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for secret in secrets for edge in secret), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _moved(position: int, secrets: list[tuple[int, int]]) -> int:
    """Where a position lands. One inside a secret lands after its replacement."""
    return position + sum(len(REDACTED) - (min(end, position) - start) for start, end in secrets if start < position)
