"""The chance that a card is worth keeping as written."""

import math
import re

from memory_assets.extraction.local.classifier import Model
from memory_assets.extraction.local.names import mentions_relation
from memory_assets.extraction.local.selection import Statement
from memory_assets.extraction.local.wording import Entry

_CEILING = 0.99
_UNPROMPTED = 1.0
"""The curve is fitted on prompts. Notes and messages hold fewer near misses, and get these log odds on top."""
_REWORDING = 0.5
"""What is left of the chance when the owner must first say what the card refers to."""

_PLAIN = re.compile(
    r"""(?: i(?:\ am|'m)\ (?:an?|the|not|from|\w+ly|\d+|allergic|new|(?:un)?familiar|fluent|based|using)
          | i\ (?:\w+ly\ |also\ |still\ |always\ )?
            (?:use|work|live|own|speak|teach|prefer|dislike|hate|studied|grew|was\ born|have(?!\ been|\ to))
          | i(?:\ have|'ve)\ (?:never|been\ an?) | i\ like\ .*\ (?:than|over)
          | my\ (?:\w+\ ){1,3}(?:is|are) | (?:\S+\ ){1,2}is\ (?:my|our)
          | we\ (?:use|always|never|don't|decided|chose|went\ with)
          | always | never | don't | do\ not | stop
        )\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""The forms in which people state things outright."""

_BLEMISHES = [
    (weight, re.compile(pattern, re.IGNORECASE))
    for weight, pattern in (
        # True when written, and soon stale.
        (1.5, r"\b(?:today|tonight|yesterday|tomorrow|(?:this|last|next) (?:week|weekend|month))\b"),
        (1.5, r"\b(?:lately|as of late|recently|for now|at the moment|right now|finally|then)\b"),
        (0.5, r"\b(?:currently|so far)\b"),
        (1.0, r"\b(?:maybe|probably|perhaps|might|etc|i (?:think|guess|hope|will try))\b"),
        (1.5, r"^(?:sometimes|occasionally)\b|^my .* (?:should|will) "),
        # Legal text says "we" and "our" too, and is nearly always pasted.
        (4.0, r"\b(?:terms of (?:service|use)|privacy policy|governed by|hereby)\b"),
        # A mood, or a passing "I like boats", tells an agent little.
        (1.0, r"^i (?:\w+ly )?(?:like|love|enjoy)\b(?! to | my |.* (?:than|over|when) )"),
        (1.0, r"\b(?:feels|felt|happy|glad|sad|really (?:great|nice|good)|i reali[sz]e)\b"),
        # Wishes, musings and promises.
        (1.5, r"^i (?:\w+ )?(?:want to|wish|like to (?:think|imagine|believe))\b|^(?:i|we) (?:will|shall)\b"),
        # A parent bullet or title is only a guess at what "it" means.
        (1.5, r"^[^:]{1,40}: "),
        (2.0, r"^[^:]{1,40}: .*\bit\b.*\bit\b"),
        # Long, rambling or run together.
        (0.7, r"^.{160}"),
        (0.7, r"^.{240}"),
        (0.7, r" -+ |\.\.\.|[?…(]|https?://"),
        (1.2, r"[.!] \S|!\)"),
    )
]


def confidence(statement: Statement, entry: Entry, channel: str, model: Model) -> float:
    log_odds = model.log_odds(strength(statement, entry.text, channel)) + _UNPROMPTED * (channel != "agent")
    return round(min(1 / (1 + math.exp(-log_odds)), _CEILING) * (1 if entry.standalone else _REWORDING), 3)


def strength(statement: Statement, text: str, channel: str) -> float:
    """The statement's margin, shrunk by what is amiss in its wording. Blemishes lower a card, but never drop it."""
    blemishes = sum(weight for weight, pattern in _BLEMISHES if pattern.search(text))
    blemishes += statement.type == "relationship_context" and not mentions_relation(text)
    if channel != "agent":
        blemishes += 3 * (1 - statement.clarity) + (not _PLAIN.match(text))
    return statement.margin / (1 + blemishes / 2)
