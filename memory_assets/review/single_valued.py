"""Facts that have one value at a time: a home, an employer, an editor.

Only what is listed here can conflict by its value, so allergies, siblings and hobbies never do. A sentence that fits
no pattern states nothing, which at worst leaves two memories standing.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memory_assets.models import normalise
from memory_assets.review.wording import wording


class Fact(NamedTuple):
    attribute: str
    value: frozenset[str]

    def conflicts_with(self, other: "Fact") -> bool:
        """One value may only spell out the other, like "Ines" and "Ines Costa"."""
        return self.attribute == other.attribute and not (self.value <= other.value or other.value <= self.value)


CHANGE_WORDS = wording("switch move migrate change chose choose decide go default main primary nowadays today").words
"""They say that a choice was made, not what it is about."""

_ADVERBS = r"(?:(?:now|currently|just|recently|finally|actually|still) )*"
_I = rf"(?:I|we)(?:'m|'re|'ve| am| are| have)? {_ADVERBS}"
_NAME = r"(?:the )?(?P<value>(?-i:[A-ZÀ-Þ][\w&'-]*(?:,? (?!I\b)[A-ZÀ-Þ][\w&'-]*)*))"
_PLACE = r"(?:the )?(?P<value>(?-i:[\w'-]+(?:,? (?!I\b)[A-ZÀ-Þ][\w'-]*)*))"
_PHRASE = r"(?:an? |the )?(?P<value>[^,;.!]+?)(?= (?:at|for|in|with|now|since|and|but|because)\b|[,;.!]|$)"
_PATTERNS = [
    (attribute, re.compile(rf"(?:^|[.;:!] |, | and | but )(?:now |these days )?{pattern}", re.IGNORECASE))
    for attribute, pattern in (
        ("home", rf"(?:{_I}(?:live|living|based|settled)|my home is) in {_PLACE}"),
        ("move", rf"{_I}(?:moved|relocated) (?:house |back |from [\w ]{{2,30}} )?to {_PLACE}"),
        ("employer", rf"{_I}(?:work|working|employed) (?:as [\w -]{{2,40}} )?(?:at|for|by) {_NAME}"),
        ("employer", rf"{_I}(?:started|took|got) (?:working|work|a new job|a job) (?:at|for|with) {_NAME}"),
        ("employer", rf"my (?:new |current )?employer is (?:now )?{_NAME}"),
        ("job", rf"{_I}(?:work|working) (?:(?:at|for) [\w ]{{2,30}} )?as {_PHRASE}"),
        ("job", rf"my (?:new |current )?(?:job title|profession|occupation) is (?:now )?{_PHRASE}"),
        ("name", rf"(?:my name is (?:now )?|{_I}changed my name to ){_NAME}"),
        ("nickname", rf"(?:call me|I go by) {_NAME}"),
        ("age", r"I(?:'m| am| turned) (?P<value>\d\d)(?: years old|(?=[.,]|$))"),
        ("pronouns", r"my pronouns are (?P<value>\w+)"),
        ("time zone", r"my time ?zone is (?:now )?(?:\w+/)?(?P<value>[\w+-]+)"),
        ("", rf"my (?:new )?(?P<what>manager|boss|landlord|dentist|gp) is (?:now )?{_NAME}(?=[,.]|$| now)"),
        ("", rf"my (?P<what>favou?rite \w+(?: \w+)?) is (?:now )?{_PHRASE}"),
    )
]
_TOOLS = {
    "editor": "neovim=nvim vim emacs vscode=vs.code=visual.studio.code zed helix sublime intellij pycharm",
    "JavaScript package manager": "npm pnpm yarn bun",
    "Python package manager": "pip uv poetry pipenv pdm conda",
    "JavaScript test runner": "jest vitest mocha",
    "Python test runner": "pytest unittest",
    "shell": "bash zsh fish nushell powershell",
    "browser": "firefox chrome safari brave",
    "indentation": "tabs spaces",
}
_TOOL_NAMES = {
    spelling.replace(".", " "): (family, tool.partition("=")[0])
    for family, tools in _TOOLS.items()
    for tool in tools.split()
    for spelling in tool.split("=")
}
_TOOL = re.compile(rf"\b(?:{'|'.join(_TOOL_NAMES)})\b")
_CHOOSES = re.compile(
    r"\b(?:use|uses|using|prefer|switched|moved|migrated|indent|my (?:\w+ )?(?:editor|shell|browser))\b"
)
_GIVEN_UP = re.compile(r"\b(?:from|instead of|rather than|over|not|never) (?:\w+ )?$")
_TOOL_WORDS = wording("editor package manager test runner shell browser indent indentation text").words
_HEDGE = re.compile(
    r"\b(?:if|would|might|maybe|wish|used to|also|too|as well|sometimes|until|temporarily|part.time|ago|weekends?"
    r"|for (?:now|the \w+|an? (?:week|month|while))|as a (?:child|kid|student)|at (?:\d\d?|\w+teen)|when I was)\b|\?",
    re.IGNORECASE,
)
_SAYS_NOTHING = frozenset({"the", "of", "and", "inc", "ltd", "gmbh", "new", "san", "st"})


@lru_cache(maxsize=50_000)
def facts_in(text: str) -> tuple[Fact, ...]:
    text = text.replace("’", "'")
    facts = (*_stated(text), *_chosen_tools(normalise(text)))
    return () if not facts or _HEDGE.search(text) else facts


def _stated(text: str) -> Iterator[Fact]:
    for attribute, pattern in _PATTERNS:
        if not (match := pattern.search(text)):
            continue
        value = match["value"]
        if attribute in ("home", "move"):
            # People also move to Postgres, and live in hope.
            if (attribute == "home" and value[0].isupper()) or _is_place(value):
                yield _home(value)
        elif words := frozenset(normalise(value).split()) - _SAYS_NOTHING:
            yield Fact(attribute or match["what"].lower().replace("favou", "favo"), words)


def _home(place: str) -> Fact:
    """A town and a country are separate facts, since Porto does not contradict Portugal."""
    names = [normalise(name) for name in place.split(",")]
    countries = _countries()
    return Fact("country" if names[0] in countries else "town", frozenset({names[0], *set(names) - countries}))


def _chosen_tools(plain: str) -> Iterator[Fact]:
    """A choice for one purpose, as in "vim for commit messages", conflicts only with a choice for the same."""
    mentions = list(_TOOL.finditer(plain))
    chosen = {_TOOL_NAMES[found[0]] for found in mentions if not _GIVEN_UP.search(plain[: found.start()])}
    if len(chosen) == 1 and _CHOOSES.search(plain):
        rest = wording(_TOOL.sub("", re.sub(r"\b(?:not|never) (?=\w+$)(?!use)", "", plain)))
        if not rest.negated:
            ((family, tool),) = chosen
            purpose = sorted((rest.chosen | rest.passed_over) - CHANGE_WORDS - _TOOL_WORDS)
            yield Fact(" ".join([family, *purpose]), frozenset({tool}))


def _is_place(name: str) -> bool:
    from memory_assets.extraction.local import find_entities

    return any(entity.kind == "place" for entity in find_entities(f"It is in {name.title()}."))


@cache
def _countries() -> frozenset[str]:
    import pytz

    others = ("uk", "us", "usa", "england", "scotland", "wales", "britain", "united kingdom", "south korea", "holland")
    return frozenset({*others, *(normalise(name.partition(" (")[0]) for name in pytz.country_names.values())})
