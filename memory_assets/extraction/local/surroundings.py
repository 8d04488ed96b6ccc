"""What a sentence's form, its neighbours and the turn before say about it, which the classifier cannot see."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_assets.extraction.local.sentences import Sentence
from memory_assets.extraction.models import Conversation, Message

SIGNS = ("length", "amid_code", "amid_review", "general", "answers_question", "interrupts")

_MIN_LENGTH, _MAX_LENGTH = 8, 450
_CHANNELS = {"agent": "agent", "skill": "agent", "note": "note"}
"""The classifier knows three; all correspondence is a message to it."""

_ME = re.compile(r"\b(?:i(?!\.e)|im|ive|me|my|mine|myself|mum|mom|dad)\b", re.IGNORECASE)
_ME_OR_US = re.compile(rf"{_ME.pattern}|\b(?:we|our|us)\b", re.IGNORECASE)
# The words of a link or a quotation are somebody else's.
_BORROWED = re.compile(r"(?<!\[)\[[^\[\]]{25,}\]\([^)\s]*\)|\"[^\"]*\"|“[^”]*”|\[\[[^\]]*\]\]")
_MAKE_BELIEVE = re.compile(
    r"\b(?:(?<!n't )(?<!not )(?<!never )pretend|role-?play"
    r"|in character|imagine (?:that|you|i|we)|suppose (?:that|you|i|we)|hypothetically"
    r"|let'?s say|(?:translate|proofread|rephrase)\b[^.\n]*(?=:)|dreamt|dreamed(?! of)"
    r"|(?:act|write|answer|reply|speak) as (?:if|an?|my)"
    r"|you are an? [\w -]*(?:assistant|expert|agent|engineer|reviewer|bot))\b",
    re.IGNORECASE,
)
_RETRACTION = re.compile(r"\W*(?:just kidding|only joking|jk\b|/s\b)", re.IGNORECASE)
_SPEAKER = re.compile(r"(?<!\bi )\b(?:says|said|writes|wrote|replied|quote|lyrics)\W*$", re.IGNORECASE)
_REVIEW = re.compile(
    r"\b(?:(?:low|medium|high|critical) severity|severity:|suggested (?:fix|change)|lines? \d+"
    r"|consider \w+ing|implement the following plan)",
    re.IGNORECASE,
)
_GENERAL = re.compile(
    r"\b(?:always|never|every\w*|any\w*|all|only|must|should|don'?t|stop|keep|prefer|rule|convention)\b",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"\b[a-zA-Z][a-z]+(?:[A-Z][a-z]+)+\b|\b[a-z]+(?:_[a-z]+)+\b|\w\(\)")
_FOREIGN = re.compile(
    r"\b(?:que|los|las|una|por|para|pero|el|es|en|de|la|y|mi|con|und|ich|ist|nicht|das|je|est|les|pas|une|não|che)\b"
)
_ENGLISH = re.compile(r"\b(?:the|and|is|are|am|to|of|in|at|my|we|I|for|with)\b")


class Setting(NamedTuple):
    """Where a sentence was written."""

    message: Message
    channel: str
    before: Message | None
    """The assistant's turn that the message answers."""
    title: str | None
    """The title of the note."""


def settings(conversation: Conversation) -> Iterator[Setting]:
    """One for each new message of the owner's."""
    channel = _CHANNELS.get(conversation.channel, "message")
    before = None
    for message in conversation.messages:
        if message.role == "assistant":
            before = message
        elif message.role == "owner" and not message.context:
            yield Setting(message, channel, before, conversation.title if channel == "note" else None)


def is_statement(sentence: Sentence, text: str) -> bool:
    """Whether `text`, the sentence rendered, is English prose of the author's own and of a usable length."""
    unborrowed = _BORROWED.sub(lambda match: "x" if match[0].startswith("[[") else "", sentence.text)
    return (
        _MIN_LENGTH <= len(text) <= _MAX_LENGTH
        and len(re.findall(r"\b[a-zA-Z]+\b", unborrowed)) >= 2
        and 2 * len(re.findall(r"[a-zA-Z]", text)) > len(text)
        and len(_FOREIGN.findall(text)) <= 1 + len(_ENGLISH.findall(text))
    )


def doubt(sentence: Sentence, setting: Setting) -> float:
    """Log odds to take off the score of words that the author may not mean, or not about themselves."""
    text = setting.message.text
    if (
        _MAKE_BELIEVE.search(text[max(sentence.start - 300, 0) : sentence.start])
        or _MAKE_BELIEVE.match(sentence.text)
        or _RETRACTION.match(text, sentence.end, sentence.end + 30)
        or _SPEAKER.search(sentence.parent)
    ):
        return math.inf
    if setting.channel != "note":
        return 0.0
    # Notes are full of advice and knowledge, which say nothing about their author.
    own_words = _BORROWED.sub("", sentence.text)
    return (not _ME.search(own_words)) + (not _ME_OR_US.search(own_words))


def signs(sentence: Sentence, setting: Setting) -> list[float]:
    """The value of each of `SIGNS` for a sentence of a prompt. Training decides what they are worth."""
    text, before = setting.message.text, setting.before
    around = text[max(sentence.start - 1000, 0) : sentence.end + 1000]
    return [
        math.log(min(max(len(text), 100), 3000) / 100),
        min(len(_IDENTIFIER.findall(around)), 3),
        bool(_REVIEW.search(around)),
        bool(_GENERAL.search(sentence.text)),
        bool(before and "?" in before.text[-200:]),
        bool(before and before.interrupted),
    ]
