"""Which sentences or clauses of a message are worth proposing."""

import re
from typing import NamedTuple

from memory_assets.extraction.local.classifier import Verdict, classify
from memory_assets.extraction.local.markup import render
from memory_assets.extraction.local.names import introductions
from memory_assets.extraction.local.sentences import Sentence, clauses, sentences
from memory_assets.extraction.local.surroundings import doubt, is_statement
from memory_assets.extraction.models import Message

THRESHOLDS = {"agent": 1.25, "note": 0.5, "message": -0.5}
"""Log odds that a statement must reach. Prompts have the most sentences that only sound like rules."""

_CLAUSE_SHARE = 0.7
"""A clause is judged with its sentence, which may hold the "if" or "he said" that disowns it."""
_CHATTER = 0.0
_MOST_PER_PROMPT = 3
_INTRODUCED = 1.5

_OWN_SUBJECT = re.compile(r"(?:i|im|ive|we|my|our)\b|\w+ is (?:my|our)\b", re.IGNORECASE)
_QUALIFIES = re.compile(r"\W*(?:because|since|but|unless|except|not|never|only)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|unless|when|whenever|before|after|once|said|says|thinks?)\b", re.IGNORECASE)


class Statement(NamedTuple):
    sentence: Sentence
    """A whole sentence, or the run of its clauses that matters."""
    type: str
    margin: float
    """Log odds above the channel's threshold."""


def statements(message: Message, channel: str) -> list[Statement]:
    found = []
    for sentence in sentences(message):
        if is_statement(sentence, render(sentence.text)):
            doubts = doubt(sentence, message.text, channel)
            found += _classified(sentence, channel, THRESHOLDS[channel] + doubts) or _introduced(
                sentence, doubts
            )
    if channel == "agent":
        best = sorted(found, key=lambda statement: -statement.margin)[:_MOST_PER_PROMPT]
        return [statement for statement in found if statement in best]
    return found


def _classified(sentence: Sentence, channel: str, bar: float) -> list[Statement]:
    whole = classify(render(sentence.text), channel)
    parts = [(clause, _judge(clause, channel)) for clause in clauses(sentence)]
    strong = [
        Statement(clause, verdict.type, margin)
        for clause, verdict in parts
        if verdict
        and verdict.score > _CHATTER
        and (margin := whole.score + _CLAUSE_SHARE * (verdict.score - whole.score) - bar) > 0
    ]
    if _are_separate(strong):
        return strong
    best = max([Statement(sentence, whole.type, whole.score - bar), *strong], key=lambda each: each.margin)
    if best.margin <= 0:
        return []
    return [best._replace(sentence=_trimmed(sentence, parts, strong) if strong else sentence)]


def _judge(clause: Sentence, channel: str) -> Verdict | None:
    """None for a scrap too short to judge."""
    text = render(clause.text)
    return classify(text, channel) if text.count(" ") >= 2 and is_statement(clause, text) else None


def _are_separate(strong: list[Statement]) -> bool:
    """Whether clauses state different things, each with a subject of its own."""
    types = [statement.type for statement in strong]
    different = len(set(types)) == len(types) or set(types) <= {"relationship_context", "fact"}
    return len(strong) > 1 and different and all(_OWN_SUBJECT.match(each.sentence.text) for each in strong)


def _trimmed(
    sentence: Sentence, parts: list[tuple[Sentence, Verdict | None]], strong: list[Statement]
) -> Sentence:
    """The strong clauses, with the condition before them and the reason or exception after them."""
    first, end = strong[0].sentence, strong[-1].sentence.end
    if _CONDITION.search(sentence.text, 0, first.start - sentence.start):
        first = sentence
    for clause, verdict in parts:
        if clause.start >= end:
            if (
                verdict
                and verdict.score < _CHATTER
                and not _QUALIFIES.match(sentence.text, end - sentence.start)
            ):
                break
            end = clause.end
    return first._replace(end=end, text=sentence.text[first.start - sentence.start : end - sentence.start])


def _introduced(sentence: Sentence, doubts: float) -> list[Statement]:
    """People introduced in passing, in a sentence that is otherwise about one day."""
    return [
        Statement(
            Sentence(sentence.start + start, sentence.start + end, sentence.text[start:end]),
            "relationship_context",
            _INTRODUCED - doubts,
        )
        for start, end, _, _ in introductions(sentence.text)
        if doubts < _INTRODUCED
    ]
