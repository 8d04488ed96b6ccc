"""What a sentence's form and neighbours say about it, which the classifier cannot see."""

import re

from memory_assets.extraction.local.sentences import Sentence

_MIN_LENGTH, _MAX_LENGTH = 8, 450

_FIRST_PERSON = re.compile(r"\b(?:i(?!\.e)|im|ive|me|my|mine|myself|we|our|us|mum|mom|dad)\b", re.IGNORECASE)
# The words of a link or a quotation are somebody else's.
_BORROWED = re.compile(r"(?<!\[)\[[^\[\]]{25,}\]\([^)\s]*\)|\"[^\"]*\"|“[^”]*”|\[\[[^\]]*\]\]")
_MAKE_BELIEVE = re.compile(
    r"\b(?:pretend|role-?play|in character|imagine (?:that|you|i|we)|suppose (?:that|you|i|we)|hypothetically"
    r"|let'?s say|translate|proofread|dreamt|dreamed|(?:act|write|answer|reply|speak) as (?:if|an?|my)"
    r"|you are an? [\w -]*(?:assistant|expert|agent|engineer|reviewer|bot))\b",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"\b(?:says|said|writes|wrote|replied|quote|lyrics)\W*$", re.IGNORECASE)
_REVIEW = re.compile(
    r"\b(?:(?:low|medium|high|critical) severity|severity:|suggested (?:fix|change)|lines? \d+"
    r"|consider \w+ing|implement the following plan)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"\b[a-zA-Z][a-z]+(?:[A-Z][a-z]+)+\b|\b[a-z]+(?:_[a-z]+)+\b|\w\(\)")
_FOREIGN = re.compile(
    r"\b(?:que|los|las|una|por|para|pero|el|es|en|de|la|y|mi|con|und|ich|ist|nicht|das|je|est|les|pas|une|não|che)\b"
)
_ENGLISH = re.compile(r"\b(?:the|and|is|are|am|to|of|in|at|my|we|I|for|with)\b")


def is_statement(sentence: Sentence, text: str) -> bool:
    """Whether `text`, the sentence rendered, is English prose of the author's own and of a usable length."""
    unborrowed = _BORROWED.sub(lambda match: "x" if match[0].startswith("[[") else "", sentence.text)
    return (
        _MIN_LENGTH <= len(text) <= _MAX_LENGTH
        and len(re.findall(r"\b[a-zA-Z]+\b", unborrowed)) >= 2
        and 2 * len(re.findall(r"[a-zA-Z]", text)) > len(text)
        and len(_FOREIGN.findall(text)) <= 1 + len(_ENGLISH.findall(text))
    )


def speaks_of_self(sentence: Sentence) -> bool:
    return bool(_FIRST_PERSON.search(_BORROWED.sub("", sentence.text)))


def doubt(sentence: Sentence, message: str, channel: str) -> float:
    """Log odds to take off the classifier's score."""
    lead_up = message[max(sentence.start - 300, 0) : sentence.start]
    signs = [
        (4.0, _MAKE_BELIEVE.search(lead_up) or _MAKE_BELIEVE.match(sentence.text)),
        (4.0, _SPEAKER.search(sentence.parent)),
    ]
    if channel == "agent":
        around = message[max(sentence.start - 1000, 0) : sentence.end + 1000]
        signs += [
            (1.5, _REVIEW.search(around)),
            (1.0, len(_IDENTIFIER.findall(sentence.text)) >= 2),
            # A long prompt is mostly the specification of one task.
            (1.0, len(message) > 1500),
        ]
    elif channel == "note":
        # Notes are full of advice and knowledge, which say nothing about their author.
        signs += [(2.0, not speaks_of_self(sentence))]
    return sum(weight for weight, present in signs if present)
