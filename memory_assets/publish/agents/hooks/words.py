"""The words by which a prompt meets a memory, and an error its pitfall."""

import math
import re
from functools import cache, lru_cache

_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = "`'\"‘’“”()[]{}<>:;,.!?"
_ENDINGS = ("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y")
_UNSPACED = "\u2e80"
"""From here on come the scripts of China, Japan and Korea, in which two characters stand in for a word."""

_COMMON = frozenset(
    """
    about above actually add after again against all already also always am an and another any anything are aren
    around as ask asking at back be because been before being below between both but by can cannot change check code
    come could current currently did didn do does doesn doing don done down each either else etc even ever every
    everything fail fails file files find first fix for from get give go going good got great had has have having he
    her here him his how if in instead into is isn it its just keep know last let lets like ll look lot made make many
    may maybe me might more most much must my need needs never new next no not nothing now of off ok okay on once one
    only or other our out over own please prefer rather re really right run running same say see she should since so
    some something still such sure take tell than thank thanks that the their them then there these they thing things
    think this those though through to too try two under until up us use used uses using ve very via want was way we
    well were what when where whether which while who why will with without won work worked working works would yeah
    yes yet you your
    """.split()  # noqa: SIM905
)
_EVERYDAY = """
    agent app branch bug build call case cli command commit create data delete doc docs error feature function
    implement issue line list merge mode name open plan pr problem project push read remove repo review root session set
    show start step task test time type update user version write
"""
"""These are in many of any programmer's prompts, so they say less."""


def topic_words(text: str) -> set[str]:
    """Rough stems of the words that say what a text is about. A name counts by its parts, and a path by its last."""
    found: set[str] = set()
    names = " ".join(part.rstrip("/").rpartition("/")[2] if part.isascii() else part for part in text.lower().split())
    for word in _WORD.findall(names):
        if not word.isascii() and max(word) >= _UNSPACED:
            for run in re.findall(f"[{_UNSPACED}-\U0010ffff]+|[^{_UNSPACED}-\U0010ffff]+", word):
                pairs = (run[start : start + 2] for start in range(len(run) - 1))
                found |= set(pairs) if run[0] >= _UNSPACED else topic_words(run)
        elif len(word) > 1 and word not in _COMMON and not word.isdigit():
            found.add(_stem(word))
    return found


def weight(word: str, memories: int) -> float:
    """How much it says that a prompt shares this stem with a memory, if so many memories have it."""
    return (0.5 if word in _everyday_stems() else 1) / (1 + math.log(memories) / 2)


def error_words(text: str) -> list[str]:
    """The words and flags of a command or an error, without the numbers, paths and gaps that differ from run to run."""
    words = (word.strip(_PUNCTUATION) for word in text.lower().replace("=", " ").split())
    return [word for word in words if "/" not in word and "…" not in word and any(map(str.isalpha, word))]


@cache
def _everyday_stems() -> set[str]:
    return topic_words(_EVERYDAY)


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word.endswith(_ENDINGS) and not word.endswith("ss"):
        word = next((word[: -len(end)] for end in _ENDINGS if word.endswith(end) and len(word) - len(end) > 2), word)
    if len(word) == 3 and word[-1] == "s":  # PRs, DBs
        return word[:2]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
