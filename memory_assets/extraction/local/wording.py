"""From a quote to a memory entry that an agent can follow without the conversation around it."""

import re
from typing import NamedTuple

from memory_assets.extraction.local.markup import render
from memory_assets.extraction.local.names import introductions
from memory_assets.extraction.local.sentences import Sentence

_LEAD_IN = re.compile(
    r"""(?:
        [^\w`"'@./~$<(\[-]+ | \.{2,} | -+\s
      | (?:ok(?:ay)?|k|oh|ah|hm+|um+|ugh|yeah|yep|nope|nah|btw|fyi|also|and|but|so(?!\ far)|because|anyway|actually
          |honestly|seriously|basically|please|pls|plz|lol|tbh|hey|by\ the\ way|of\ course|that\ said|however
          |for\ (?:context|the\ record|future\ reference)|just\ so\ you\ know|as\ you\ know|heads\ up
          |as\ i\ (?:said|mentioned)|from\ now\ on|going\ forward|in\ (?:the\ )?future(?=,|\ please)|next\ time(?!\ (?:you|i|we)\b)
          |i\ (?:think|guess)(?:\ that)?(?=\ (?:we|you|i)\b)|no\ no
        )(?![\w'-])
      | (?:no|yes|well|right|good|great|cool|thanks|sorry|wait|look|again|now|remember|note|reminder|important
          |hang\ on|one\ more\ thing|ps)\s*[,:.!–—-](?!\w)
      | (?:(?:can|could|would|will)\ (?:you|we)\ )?(?:please\ |also\ |just\ )*
        (?:(?:remember|recall|note|keep\ in\ mind|bear\ in\ mind|don'?t\ forget|you\ should\ know)
           (?:\ that\b|\ this:|(?=\ (?:i|im|we|my|our)\b))
          |remember\ to\b
          |(?:add|put|write|note|record|document|update|save|make\ a\ note)\ [^,?]{0,40}?
           (?:\.md|memory|rules|instructions|readme|note)(?:\ file)?(?:\ (?:to\ say\ |saying\ )?that\b|:)
        )
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_CHATTER = re.compile(
    r"""(?:
        [\s,;:.!?…–—☀-➿️\U0001f300-\U0001faff]+ | \s-+ | \s(?:[:;=]-?[)(DP/]+|<3|\(!\))
      | [\s,]+(?:btw|fyi|lol|haha+|tbh|imo|tho|though|pls|plz|please|thx|ultrathink|by\ the\ way|as\ you\ know)
      | ,\s*(?:ok(?:ay)?|right|yeah|no|remember|thanks|thank\ you|you\ know|got\ it|sorry|anyway)
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = {
    "i": "I", "im": "I'm", "ive": "I've", "u": "you", "ur": "your", "cant": "can't", "wont": "won't",
    **{f"{verb}nt": f"{verb}n't" for verb in ("do", "does", "did", "is", "are", "have", "should")},
}
_SHORTHAND = re.compile(rf"`[^`]*`|(?<![^\s(])(?:{'|'.join(_SPELLINGS)})(?=[\s,']|$)")
_QUESTION = re.compile(
    r"(?:why|what|how|when did|(?:is|are|did|should|ca|wo)n't|can|could|is|are|do (?:we|you))\b", re.I
)
_LASTING = re.compile(
    r",? (?:who|is an?|is the|is \d|is allergic|was an?|has(?! been| just)|works|lives|runs|owns|teaches)\b"
)

_POINTER = re.compile(
    r"""^(?:it|its|this|that|these|those|they|he|she|his|her|their|there(?!\ (?:is|are)|'s)|which|both|same|then|otherwise)\b
        (?!\ (?:repo|repository|project|codebase|code\ base|team|company|machine|laptop)\b)
      | \b(?:the\ (?:first|second|third|other|last|latter|former|same|above)(?:\ one|\ way|\ thing|(?=\W*$))
            |(?:this|that)\ (?:one|way|stuff|kind|sort|rule|file|approach|part|again|case|idea|page)|option\ \w\b|these|those)\b
      | \b(?:this|that)(?=\W*$|[,;]|\ (?:is|was|in|for|to|on|with|when|as|at|by|every|all|a|so|and|but|now)\b)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A pronoun among the first few words has nothing before it to refer to.
_EARLY_PRONOUN = re.compile(
    r"^(?:\S+ ){1,3}(?:it(?! when| if|'s)|them|him|there(?! is| are))\b", re.IGNORECASE
)
_LONGEST_ANTECEDENT = 140
_LONGEST_TOPIC = 4


class Entry(NamedTuple):
    text: str
    standalone: bool


def entry_for(sentence: Sentence, type: str, title: str | None) -> Entry:
    text = tidy(sentence.text)
    if type == "relationship_context" and (introduction := _introduction(text)):
        return Entry(introduction, True)
    if not _dangles(text):
        return Entry(text, not _QUESTION.match(text))
    before = tidy(sentence.previous)
    if before and len(before) <= _LONGEST_ANTECEDENT and not _dangles(before) and not _QUESTION.match(before):
        return Entry(f"{before} {text}", True)
    topic = render(sentence.parent or title or "").strip(" .:")
    if not before and re.match(r"[^\W\d]", topic) and len(topic.split()) <= _LONGEST_TOPIC:
        return Entry(f"{topic}: {text}", True)
    return Entry(text, False)


def tidy(quote: str) -> str:
    """A sentence without its markup, lead-in and trailing chatter. The words between are left alone."""
    text = render(quote)
    while (match := _LEAD_IN.match(text)) and " " in text[match.end() :]:
        text = text[match.end() :]
    while (match := _CHATTER.search(text)) and " " in text[: match.start()]:
        text = text[: match.start()]
    if not text:
        return ""
    if text.startswith("(") and text.find(")") in (-1, len(text) - 1):
        text = text.strip("().")
    text = _SHORTHAND.sub(lambda match: _SPELLINGS.get(match[0], match[0]), text)
    # Not "pnpm-lock.yaml" or "iOS".
    if re.match(r"[a-z']+(?:,? |$)", text):
        text = text[0].upper() + text[1:]
    asks = _QUESTION.match(text) and "?" in quote
    return text if text.endswith((".", "!", "?")) else text + ("?" if asks else ".")


def _introduction(text: str) -> str | None:
    """Lunch with "my aunt Vera" is over by tomorrow, but Vera stays an aunt."""
    found = introductions(text)
    if len(found) != 1 or (found[0].start == 0 and _LASTING.match(text, found[0].end)):
        return None
    return f"{found[0].name} is {found[0].relation}."


def _dangles(text: str) -> bool:
    return bool(_POINTER.search(text) or _EARLY_PRONOUN.match(text))
