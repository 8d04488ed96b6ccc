"""What a sentence's form and neighbours say about it, which the classifier cannot see."""

import math
import re

from memory_assets.extraction.local.sentences import Sentence

_MIN_LENGTH, _MAX_LENGTH = 8, 450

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
_PERSONAL = re.compile(rf"{_ME_OR_US.pattern}|\byour?\b", re.IGNORECASE)
_THIS_TASK = re.compile(r"\b(?:right now|currently|for now|this time|this one|at the moment)\b", re.IGNORECASE)
_GENERAL = re.compile(
    r"\b(?:always|never|every\w*|any\w*|all|only|must|should|don'?t|stop|keep|prefer|rule|convention)\b",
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


def doubt(sentence: Sentence, message: str, channel: str) -> float:
    """Log odds to take off the classifier's score."""
    lead_up = message[max(sentence.start - 300, 0) : sentence.start]
    signs: list[tuple[float, object]] = [
        (math.inf, _MAKE_BELIEVE.search(lead_up) or _MAKE_BELIEVE.match(sentence.text)),
        (math.inf, _RETRACTION.match(message, sentence.end, sentence.end + 30)),
        (math.inf, _SPEAKER.search(sentence.parent)),
    ]
    if channel == "agent":
        around = message[max(sentence.start - 1000, 0) : sentence.end + 1000]
        signs += [
            (1.5, _REVIEW.search(around)),
            (1.0, len(_IDENTIFIER.findall(sentence.text)) >= 2),
            # A long prompt is mostly the specification of one task.
            (0.5, len(message) > 350),
            (0.5, len(message) > 1500),
            # People say "I", "we" or "you"; reports and logs do not.
            (0.5, len(message) > 200 and not _PERSONAL.search(around)),
            (1.0, _THIS_TASK.search(sentence.text)),
            (0.5, sentence.text.endswith("?")),
            (0.4, not _GENERAL.search(sentence.text)),
        ]
    elif channel == "note":
        # Notes are full of advice and knowledge, which say nothing about their author.
        own_words = _BORROWED.sub("", sentence.text)
        signs += [(1.0, not _ME.search(own_words)), (1.0, not _ME_OR_US.search(own_words))]
    return sum(weight for weight, present in signs if present)
