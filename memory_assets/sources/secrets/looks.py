"""What a value looks like, whatever its label says: a blank, a name, a word, a password or a key."""

import re

_BLANK = re.compile(
    r"""\$[{(] | \$(?:env:)?[A-Z_][A-Z\d_]*\W*$ | \$\d$ | \$[a-z_]+$ | %(?:[sqv]|\w+%|\(\w+\)s)\W*$
      | [<\[]\w.* | \{.*\} | \{\{ | \#\{ | REDACTED | .*\[REDAC | ![a-z]+$ | .*(?:\.\.\.|…|\*\*\*)
      | (?i: your[-_\ ] | (?:[\w-]*[-_])?x{4,} | change[-_]?(?:me|this|it)$ | .*\b(?:example|placeholder)\b )
      | \W*$""",
    re.VERBOSE,
)
_PLACE = re.compile(r"(?:~|\.\.?|[A-Z]:)[/\\]|/[a-z_.][\w.-]*(?:/[\w.-]*)*$|\w+://|[\w.+-]+@[\w-]+\.[a-z.]{2,}$")
_CODE = re.compile(
    r"""[&*!(]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+\W*(?:[(\[].*)?$       # a member
      | [&*!(]*[A-Za-z_]+\d{0,3}(?:[(\[]$|[(\[]["'`]|[(\[].*[)\]][,;]?$|<[A-Za-z])    # a call, an index or a type
      | [A-Z][A-Z\d]*(?:_[A-Z\d]+)+$                                                  # a constant
      | (?i:true|false|null|none|nil|undefined|str|string|text|bytes|int|bool|boolean|any|await|new|yes|no|on|off)$""",
    re.VERBOSE,
)
_NAMES_ITSELF = re.compile(
    r"(?i)(?:[a-z]+[-_. ]|my|the|db|api|new|old|user|access|auth){0,3}?"
    r"(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret|token|key|credential)s?"
    r"|(?-i:[a-z]+(?:[A-Z][a-z]+){0,2}(?:Pass(?:word|phrase)?|Secret|Token|Key|Credential)s?)"
)
_TERM = re.compile(
    r"""[A-Z]{2,6}-?\d{1,4}(?:-[A-Z\d]{1,4})*                                         # SHA-256, RS256, AES-256-GCM
      | (?i:argon|base|bcrypt|blake|curve|ed|keepass|md|oauth|pbkdf|secp|sha|utf|x|u?int|float|ipv)-?\d+\w{0,3}
      | (?i:\dpassword) | v?\d+(?:[-.:/]\d+)+\w? | \d+-?[A-Za-z]{1,10}                # versions, dates, quantities
      | [\w-]+-[a-z]+ed""",
    re.VERBOSE,
)
_FUNCTION_WORD = re.compile(
    r"a|an|the|in|on|at|not|no|now|too|so|very|still|also|always|never|only|just|being|my|your|our|what(?:ever)?|that"
    r"|this|for|to|of|and|or|but|with|by|i|it|is|there|here|again|from|per|than|as|(?:some|else|no)(?:where|thing)",
    re.IGNORECASE,
)
_PREDICATE = re.compile(
    r"[a-z]+(?:ed|ly|[ai]ble|ful|ous|ive|less|[ae]nt|[ao]ry|nal|ic)|[a-z]+-[a-z]+|(?:in|un)?(?:correct|valid|secure|safe|set"
    r"|known)|same|wrong|right|weak|strong|long|short|empty|blank|missing|fine|good|bad|okay|kept|sent|hidden|unique|gone"
    r"|lost|old|random|private|simple|easy|hard|stale|below|above|plain(?:text)?|ready|stolen|broken|forgotten|mine|yours",
    re.IGNORECASE,
)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_HEX = re.compile(r"[\da-f]{7,}", re.IGNORECASE)
_SERIAL = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}")
_RUN = re.compile(r"[A-Za-z\d]+")
_SYLLABLES = re.compile(r"[A-Z]?[a-z]{3,}")
_SHORT_WORDS = re.compile(r"[A-Z]?[a-z]{2,}")
_SWITCH = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)")
_NAME = re.compile(r"[a-z]+\d{0,2}(?:[-_.:/](?:[a-z]+\d{0,2}|\d{1,4}))+", re.IGNORECASE)
_INNER_SYMBOL = re.compile(r"\w[!#$%&*+=?@^~]+\w")


def is_literal(value: str) -> bool:
    """Not a blank to fill in, such as `${TOKEN}`, `<password>` or `db_password`, nor the place where a secret lies."""
    return not (_BLANK.match(value) or _PLACE.match(value) or (len(value) < 40 and _NAMES_ITSELF.fullmatch(value)))


def is_value(value: str) -> bool:
    """Of unquoted text: not a variable, a call or a type either."""
    return is_literal(value) and (not _CODE.match(value) or is_random(value))


def is_id(value: str) -> bool:
    """A hash or a UUID, which only a label can make a secret."""
    return bool(_HEX.fullmatch(value) or _UUID.search(value))


def is_serial(value: str) -> bool:
    """In groups, as a licence key is printed."""
    return bool(_SERIAL.fullmatch(value))


def is_name(value: str) -> bool:
    """Words joined as a file, a branch or a setting is named."""
    return bool(_NAME.fullmatch(value)) and not is_random(value)


def is_random(value: str) -> bool:
    """Made by a machine: long, and not out of words."""
    runs = [run for run in _RUN.findall(value) if len(run) >= 8]
    body = "".join(runs)
    if len(body) < 14 or body.isdigit():
        return bool(_UUID.fullmatch(value))
    if body.isalpha():
        return not body.isupper() and sum(map(len, _SHORT_WORDS.findall(body))) < 0.7 * len(body)
    return sum(map(len, _SYLLABLES.findall(body))) < 0.55 * len(body) or len(_SWITCH.findall(body)) >= len(body) / 5


def is_made_up(value: str) -> bool:
    """As people make passwords: letters with digits or symbols. Not a term of the trade, such as `argon2id`."""
    has_letter = any(map(str.isalpha, value))
    is_mixed = has_letter and (any(map(str.isdigit, value)) or bool(_INNER_SYMBOL.search(value)))
    return len(value) >= 6 and is_mixed and is_value(value) and not is_term(value)


def is_free_wording(words: str) -> bool:
    """Not how a sentence about a password goes on: "wrong", "case-sensitive", "stored in the vault"."""
    describes = _PREDICATE.fullmatch(words) or re.match(r"[a-z]+(?:ed|ly|-[a-z]+) ", words)
    return (
        is_value(words)
        and not (describes or is_term(words))
        and not any(map(_FUNCTION_WORD.fullmatch, re.split("[ -]", words)))
    )


def is_term(value: str) -> bool:
    return bool(_TERM.fullmatch(value))
