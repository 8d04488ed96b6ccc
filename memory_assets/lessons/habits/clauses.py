"""A prompt cut into the things that it asks for, each without what was particular to that one time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_assets.extraction.local.markup import render
from memory_assets.extraction.local.sentences import sentences
from memory_assets.extraction.models import Message

MOST_SENTENCES = 12
"""Of one prompt, from its start and its end. The middle of a long one describes the task."""
_FEWEST_WORDS, _MOST_CHARACTERS = 2, 200

# Verbs only say where a second order begins. What is asked for is judged by a model.
_VERB = """add address analy[sz]e apply ask avoid branch build bump check checkout clean close commit compare complete
    confirm consult create debug delegate delete deploy do document don'?t ensure explain find fix follow format
    generate get give go implement include investigate keep launch let'?s? lint list look make mark merge monitor move
    never open plan propose publish pull push put read rebase record refactor release remove rename reply report rerun
    research resolve review run save search share show spawn split squash start stop suggest summari[sz]e switch tell
    test think try update use validate verify wait watch work write""".split()  # noqa: SIM905
_ORDER = rf"(?:(?:please|also|just|then|afterwards|always|first)\s+)*(?:{'|'.join(_VERB)}|(?:can|could) (?:you|we))\b"
_CONDITION = re.compile(r"(?:if|when|whenever|once|before|after|while|unless|for|as|without)\b", re.IGNORECASE)
_JOINT = re.compile(
    rf"""(?P<always>\.{{2,}}\s*|;\s+|\s[-–—]+\s|,?\s(?:and\s)?then\s|,?\s(?:but|because)\s)
       | (?:,\s(?:and\s)?|\sand\s) (?={_ORDER}|(?:if|when|once|before|after)\s)""",
    re.IGNORECASE | re.VERBOSE,
)
_UNBROKEN = re.compile(r'`[^`\n]+`|"[^"\n]{1,200}"|\([^()\n]{1,200}\)')
_LEAD_IN = re.compile(
    r"""(?:\W*(?:ok(?:ay)?|yes|yeah|yep|sure|no(?=[,.!])|great|good(?=[,.!])|perfect|cool|nice|thanks|hm+|oh|ah|so|and|but
        |also|now|then|please|pls|actually|alright|well|again|just)\b[\s,.!:]+)*""",
    re.IGNORECASE | re.VERBOSE,
)
_LEAD_OUT = re.compile(r"(?:[\s,]+(?:please|pls|now|again|then|too|as well|and|etc))*[\s.,:;!\\…]*$", re.IGNORECASE)
_PARTICULARS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r'@"([^"]+?)(?: \(agent\))?"', r"\1"),
        (r"(?<![\w@])@(?=[\w.])", ""),
        (r"(?:the |this )?(?:[PM]R:? )?https?://\S+/(?:pull|merge_requests)/\d+\S*", "the PR"),
        (r"(?:the |this )?(?:issue:? )?https?://\S+/issues/\d+\S*", "the issue"),
        (r"\b(?:(?:the|this) )?(PR|MR|pull request|issue|ticket)s? ?(?:#?\d+|[A-Z]+-\d+)\b", r"the \1"),
        (r"\b(?:(?:the|this) )?commit (?=\w{0,39}\d)[0-9a-f]{7,40}\b", "the commit"),
        (r"\b(last|recent|first|these|all) \d+ ", r"\1 "),
        (
            r"https?://\S+|(?<![\w.])[/~][\w.-]{0,80}/\S+|#\d+|\bv?\d+(?:\.\d+){1,3}\b|\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b",
            "…",
        ),
    )
]


class Clause(NamedTuple):
    quote: str
    """As it stands in the prompt."""
    text: str


def requests_in(message: Message) -> list[Clause]:
    """Each clause, and each short sentence of several: "merge once CI passes" may be one step or a whole routine."""
    found = sentences(message)
    if len(found) > MOST_SENTENCES:
        found = found[: MOST_SENTENCES // 2] + found[-MOST_SENTENCES // 2 :]
    parts = (part for sentence in found for part in (*_parts(sentence.text), sentence.text))
    quotes = (_trimmed(part) for part in parts if len(part) <= 2 * _MOST_CHARACTERS)
    clauses = (Clause(quote, _general(quote)) for quote in dict.fromkeys(quotes))
    return [c for c in clauses if len(c.text.split()) >= _FEWEST_WORDS and len(c.text) <= _MOST_CHARACTERS]


def _parts(sentence: str) -> Iterator[str]:
    """A condition stays with the order that it governs."""
    start = 0
    for joint in _JOINT.finditer(_UNBROKEN.sub(lambda match: "x" * len(match[0]), sentence)):
        part = _LEAD_IN.sub("", sentence[start : joint.start()], count=1)
        governs = _CONDITION.match(part) and "," not in part
        if not governs or (joint["always"] and "then" not in joint[0].lower()):
            yield part
            start = joint.end()
    yield sentence[start:]


def _trimmed(part: str) -> str:
    return _LEAD_OUT.sub("", _LEAD_IN.sub("", part, count=1), count=1).strip()


def _general(quote: str) -> str:
    text = render(quote)
    for pattern, replacement in _PARTICULARS:
        text = pattern.sub(replacement, text)
    return text
