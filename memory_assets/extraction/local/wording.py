"""From a quote to a memory entry that an agent can follow without the conversation around it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memory_assets.extraction.local.markup import render
from memory_assets.extraction.local.names import introductions
from memory_assets.extraction.local.sentences import Sentence

_LEAD_IN = re.compile(
    r"""(?:
        [^\w`"“'@./~$<(\[-]+ | \.{2,} | -+\s
      | (?: ok(?:ay)? | k | oh | ah | hm+ | um+ | ugh | yeah | yep | nope | nah | no\ no | lol | hey
          | btw | fyi | tbh | also | and | but | so(?!\ far) | because | anyway | however | that\ said
          | in\ other\ news | incidentally
          | actually | honestly | seriously | basically | of\ course | please | pls | plz | by\ the\ way
          | for\ (?:context|the\ record|future\ reference) | just\ so\ you\ know | as\ you\ know | heads\ up
          | as\ i\ (?:said|mentioned) | from\ now\ on | going\ forward | in\ (?:the\ )?future(?=,|\ please)
          | next\ time(?!\ (?:you|i|we|it|the|an?)\b) | (?:it\ )?turns\ out(?:\ that)?
          | (?:no|yes)(?=\ (?:i|we|you|please|never|always|do\ not|don'?t)\b)
          | back\ when(?=\ i\b[^,]*$)
        )(?![\w'/-]|\.\w)
      | (?: no | yes | well | right | good | great | cool | thanks | sorry | wait | look | again | now
          | remember | (?:keep|bear)\ in\ mind | note | reminder | important | hang\ on | one\ more\ thing | ps
        )\s*[,:.!–—-](?!\w)
      | (?:(?:can|could|would|will)\ (?:you|we)\ )? (?:please\ |also\ |just\ )*
        (?: (?:remember|recall|note|keep\ in\ mind|bear\ in\ mind|don'?t\ forget|you\ should\ know)
            (?:\ that\b|\ this:|(?=\ (?:i|im|we|my|our)\b))
          | remember\ to\b
          | (?:add|put|write|note|record|document|update|save|make\ a\ note)\b [^,?]{0,40}?
            (?:\.md`?|memory|rules|instructions|readme|\ down|(?<=note)) (?:\ file)?
            (?:\ (?:to\ say\ |saying\ |so\ )?that\b|:)
        )
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_CHATTER = re.compile(
    r"""(?:
        [\s,;:.!?…–—\\\u2600-\u27bf\ufe0f\u200d\U0001f300-\U0001faff]+
      | \s-+ | \s(?:[:;=]-?[)(DP/]+|<3|\([!?]\))
      | [\s,]+(?:btw|fyi|lol|haha+|tbh|imo|tho|though|pls|plz|please|thx|ultrathink|by\ the\ way)
      | ,\s*(?:ok(?:ay)?|right|yeah|no|remember|thanks|thank\ you|sorry|anyway|(?:as\ )?you\ know|do\ you)
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = {
    "i": "I",
    "im": "I'm",
    "ive": "I've",
    "u": "you",
    "ur": "your",
    "cant": "can't",
    "wont": "won't",
    **{f"{verb}nt": f"{verb}n't" for verb in ("do", "does", "did", "is", "are", "have", "should")},
}
_SHORTHAND = re.compile(rf"`[^`]*`|(?<![^\s(])(?:{'|'.join(_SPELLINGS)})(?=[\s,']|$)")
_QUESTION = re.compile(
    r"(?:why|what|how|(?:is|are|did|have|should|ca|wo)n't|can|could|should|is|are|do (?:we|you))\b", re.IGNORECASE
)
_POLITE = re.compile(r"\b(?:can|could|would|will) (?:you|we)\b|, ?(?:do )?\w+\?", re.IGNORECASE)
"""A request or a tag such as ", right?": the sentence around it may still state something."""
_LASTING = re.compile(r",? (?:who|is (?:an?|the|\d+|allergic)|was an?|has(?! been| just)|works|lives|runs|owns)\b")

_LONGEST_ANTECEDENT = 140
_MOST_TOPIC_WORDS = 4


class Entry(NamedTuple):
    text: str
    standalone: bool


def entry_for(sentence: Sentence, type: str, title: str | None, leans: Callable[[str], bool]) -> Entry:
    """The sentence tidied, and widened to what it points at: the sentence before, its parent or its note."""
    text = tidy(sentence.text)
    if type == "relationship_context" and (introduction := _introduction(sentence.text)):
        return Entry(introduction, True)
    if _QUESTION.match(text) or text.endswith("?") or sentence.text.endswith(":"):
        return Entry(text, False)
    if not leans(text):
        return Entry(text, True)
    before = tidy(sentence.previous or sentence.parent)
    if sentence.previous or len(before.split()) > _MOST_TOPIC_WORDS:
        usable = 0 < len(before) <= _LONGEST_ANTECEDENT and not leans(before) and not _QUESTION.match(before)
        return Entry(f"{before} {text}", True) if usable and " " in before else Entry(text, False)
    topic = render(sentence.parent or title or "").strip(" .:")
    # A daily note's title is a date, which is nobody's antecedent.
    if topic and len(topic.split()) <= _MOST_TOPIC_WORDS and not re.search(r"\d{4}", topic):
        return Entry(f"{topic}: {text}", True)
    return Entry(text, False)


def tidy(quote: str) -> str:
    """A sentence without its markup, lead-in and trailing chatter. The words between keep their order."""
    text = render(quote)
    if re.fullmatch(r"\([^()]*\)?\.?", text):
        text = text.strip("().")
    while (match := _LEAD_IN.match(text)) and " " in text[match.end() :]:
        text = text[match.end() :]
    while (match := _CHATTER.search(text)) and " " in text[: match.start()]:
        text = text[: match.start()]
    text = _SHORTHAND.sub(lambda match: _SPELLINGS.get(match[0], match[0]), text)
    # Not "pnpm-lock.yaml" or "iOS".
    if re.match(r"[a-z']+(?:,? |$)", text):
        text = text[0].upper() + text[1:]
    if not text or text.endswith((".", "!", "?")):
        return text
    asks = quote.rstrip(" !)").endswith("?") and not _POLITE.search(quote)
    return text + ("?" if asks or (_QUESTION.match(text) and "?" in quote) else ".")


def _introduction(quote: str) -> str | None:
    """Lunch with "my aunt Vera" is over by tomorrow, but Vera stays an aunt."""
    found = introductions(quote)
    if len(found) != 1 or _LASTING.match(quote, found[0].end):
        return None
    return f"{found[0].name} is {found[0].relation}."
