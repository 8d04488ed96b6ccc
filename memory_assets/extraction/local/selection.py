"""Which sentences or clauses of a message are worth proposing."""

import re
from operator import attrgetter
from typing import NamedTuple

from memory_assets.extraction.local.classifier import Model, Verdict
from memory_assets.extraction.local.markup import render
from memory_assets.extraction.local.names import introductions
from memory_assets.extraction.local.sentences import Sentence, clauses, sentences
from memory_assets.extraction.local.surroundings import Setting, doubt, is_statement, signs
from memory_assets.extraction.local.wording import tidy

THRESHOLDS = {"agent": 0.8, "note": 0.25, "message": -0.75}
"""Log odds that a statement must reach. Prompts have the most sentences that only sound like rules."""

_CLAUSE_SHARE = 0.8
"""A clause is judged with its sentence, which may hold the "if" or "he said" that disowns it."""
_CHATTER = 0.0
_LONGEST_JOINED = 260
_INTRODUCED = 1.5
"""The margin of "my aunt Vera", which needs no classifier."""

_OWN_SUBJECT = re.compile(r"(?:i|im|ive|we|my|our)\b|\w+ is (?:my|our)\b", re.IGNORECASE)
_QUALIFIES = re.compile(r"\W*(?:because|since|but|unless|except|not|never|only|always)\b", re.IGNORECASE)
_CONSEQUENCE = re.compile(r"\b(?:so|because) $")
_CONDITION = re.compile(r"\b(?:if|unless|when|whenever|before|after|once|said|says|thinks?)\b", re.IGNORECASE)

_margin = attrgetter("margin")


class Statement(NamedTuple):
    sentence: Sentence
    """A whole sentence, or the run of its clauses that matters."""
    type: str
    margin: float
    """Log odds above the channel's threshold."""
    clarity: float = 1.0


class _Judge(NamedTuple):
    """The model, reading one channel."""

    model: Model
    channel: str

    def verdict(self, text: str, bar: float) -> Verdict:
        return self.model.classify(text, self.channel, bar)

    def leans(self, statement: Statement) -> bool:
        return self.model.leans(render(statement.sentence.text), self.channel)

    def has_own_subject(self, statement: Statement) -> bool:
        return bool(_OWN_SUBJECT.match(tidy(statement.sentence.text))) and not self.leans(statement)


def statements(setting: Setting, model: Model, threshold: float) -> list[Statement]:
    judge = _Judge(model, setting.channel)
    found = []
    for sentence in sentences(setting.message):
        if is_statement(sentence, render(sentence.text)):
            doubts = doubt(sentence, setting)
            if setting.channel == "agent":
                doubts -= model.weigh(signs(sentence, setting))
            found += _classified(sentence, judge, threshold + doubts) or _introduced(sentence, doubts)
    return _joined(found, setting.message.text, judge)


def _classified(sentence: Sentence, judge: _Judge, bar: float) -> list[Statement]:
    whole = judge.verdict(render(sentence.text), bar)
    parts = [(clause, _clause_verdict(clause, judge, bar)) for clause in clauses(sentence)]
    strong = [
        Statement(clause, verdict.type, margin, verdict.clarity)
        for clause, verdict in parts
        if verdict
        and verdict.score > bar
        and (margin := whole.score + _CLAUSE_SHARE * (verdict.score - whole.score) - bar) > 0
    ]
    if _are_separate(strong, judge):
        return strong
    best = max([Statement(sentence, whole.type, whole.score - bar, whole.clarity), *strong], key=_margin)
    if best.margin <= 0:
        return []
    return [best._replace(sentence=_trimmed(sentence, parts, strong, judge) if strong else sentence)]


def _clause_verdict(clause: Sentence, judge: _Judge, bar: float) -> Verdict | None:
    """None for a scrap too short to judge."""
    text = render(clause.text)
    return judge.verdict(text, bar) if text.count(" ") >= 2 and is_statement(clause, text) else None


def _are_separate(strong: list[Statement], judge: _Judge) -> bool:
    """Whether clauses state different things, each with a subject of its own."""
    types = [statement.type for statement in strong]
    different = len(set(types)) == len(types) or set(types) <= {"relationship_context", "fact"}
    return len(strong) > 1 and different and all(map(judge.has_own_subject, strong))


def _trimmed(
    sentence: Sentence, parts: list[tuple[Sentence, Verdict | None]], strong: list[Statement], judge: _Judge
) -> Sentence:
    """The strong clauses, with their condition or antecedent before and their reason or exception after."""
    start, end = strong[0].sentence.start - sentence.start, strong[-1].sentence.end - sentence.start
    for clause, verdict in reversed(parts):
        if clause.end <= strong[0].sentence.start:
            if not verdict or verdict.score < _CHATTER:
                break
            start = clause.start - sentence.start
    follows = _CONSEQUENCE.search(sentence.text, 0, start) and not judge.has_own_subject(strong[0])
    if follows or _CONDITION.search(sentence.text, 0, start) or judge.leans(strong[0]):
        start = 0
    for clause, verdict in parts:
        if clause.start >= strong[-1].sentence.end:
            if (not verdict or verdict.score < _CHATTER) and not _QUALIFIES.match(sentence.text, end):
                break
            end = clause.end - sentence.start
    return sentence.part(start, end)


def _introduced(sentence: Sentence, doubts: float) -> list[Statement]:
    """People introduced in passing, in a sentence that is otherwise about one day."""
    return [
        Statement(sentence.part(found.start, found.end), "relationship_context", _INTRODUCED - doubts)
        for found in introductions(sentence.text)
        if doubts < _INTRODUCED
    ]


def _joined(found: list[Statement], message: str, judge: _Judge) -> list[Statement]:
    """One card for a statement and the sentence that only continues it."""
    joined = found[:1]
    for statement in found[1:]:
        last = joined[-1]
        text = message[last.sentence.start : statement.sentence.end]
        adjacent = message[last.sentence.end : statement.sentence.start] in (" ", "  ")
        continues = statement.type == last.type or judge.leans(statement)
        if adjacent and continues and len(text) <= _LONGEST_JOINED and not judge.has_own_subject(statement):
            sentence = last.sentence._replace(end=statement.sentence.end, text=text)
            joined[-1] = max(last, statement, key=_margin)._replace(sentence=sentence)
        else:
            joined.append(statement)
    return joined
