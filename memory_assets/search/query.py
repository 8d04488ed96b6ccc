"""What a query asks for. There is no syntax to get wrong: quotes are the only marks with a meaning."""

import re
from dataclasses import dataclass
from datetime import date

from memory_assets.search.authors import authors_named
from memory_assets.search.dates import Period, find_period
from memory_assets.search.index.reader import Reader, tokens
from memory_assets.search.words import CAMEL_BREAK, STOP_WORDS, UNSPACED, WORD, fold, printable

MAX_CHARACTERS = 2000
MAX_WORDS = 64
MAX_PHRASES = 8

_QUOTED = re.compile(r'["“„]([^"“”„]+)["”“]')
_ASKS_WHEN = re.compile(r"(since )?when\b|how long\b|([io]n )?(what|which) (year|month|day|date)\b", re.IGNORECASE)
_JOINED = re.compile(r"[^\W_][_./\\:@-]+[^\W_]|[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]{3}|\w[+#]|^--?\w")


@dataclass(frozen=True)
class Query:
    words: tuple[str, ...]
    phrases: tuple[str, ...]
    """Runs of words that count for more when they are found together."""
    literals: tuple[str, ...]
    """Folded strings that a passage may contain verbatim: quotations, identifiers, a short query itself."""
    exact: bool
    """All of the query is in quotes, so a hit must contain its phrases."""
    meaning: str
    """The text to embed: without the author and the date, which would drown the topic."""
    authors: frozenset[str]
    period: Period | None
    asks_when: bool


def understand(text: str, index: Reader, today: date) -> Query:
    text = printable(text[:MAX_CHARACTERS])
    quoted = [phrase.strip() for phrase in _QUOTED.findall(text) if tokens(phrase)]
    unquoted = _QUOTED.sub(" ", text)
    period = find_period(unquoted, today)
    undated = text.replace(period.words, " ") if period else text
    # "May 2023" may stand in the text that is sought; "last week" meant another week there.
    searched = undated if period and period.relative and WORD.search(undated) else text

    pieces = (piece.strip("\"'`()[]{}<>,;:.!?*“”‘’。？") for piece in unquoted.split())
    compounds = [piece for piece in pieces if _JOINED.search(piece) or UNSPACED.search(piece)]
    words = tokens(searched) + tokens(" ".join(CAMEL_BREAK.sub(" ", piece) for piece in compounds))
    telling = [word for word in words if word not in STOP_WORDS]
    whole = [text.strip("?!. ")] if not quoted and len(words) <= 8 else []
    phrases = [phrase for phrase in compounds + whole if len(tokens(phrase)) > 1]

    names = authors_named(unquoted, index)
    meaning = re.sub(r"(\w+)(?:['’]s)?", lambda word: "" if fold(word[1]) in names else word[0], undated)
    return Query(
        words=tuple(dict.fromkeys(telling or words))[:MAX_WORDS],
        phrases=tuple(dict.fromkeys(quoted + phrases))[:MAX_PHRASES] if WORD.search(unquoted) else tuple(quoted),
        literals=tuple(dict.fromkeys(map(fold, quoted + compounds or whole))),
        exact=bool(quoted) and not WORD.search(unquoted),
        meaning=" ".join(meaning.split()) if set(tokens(meaning)) - STOP_WORDS else text,
        authors=frozenset().union(*names.values()),
        period=period,
        asks_when=bool(_ASKS_WHEN.match(text)),
    )
