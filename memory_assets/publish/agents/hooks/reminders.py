"""Which approved memories bear on a prompt, and which pitfall on a command's output."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from memory_assets.publish.agents.hooks.words import error_words, topic_words, weight

MOST = 3
CLOSENESS = 0.3
"""The least weight of the words that a sentence shares with a memory, over the geometric mean of their lengths."""

_GIST_WORDS = 6
"""A longer sentence or memory counts as this long: reasons and examples do not make it less apt."""
_PROMPT_CHARACTERS = 4000
_OUTPUT_CHARACTERS = 10_000
"""From each end of the output."""
_SENTENCE_END = r"[.?!](?:\s|$)|[\n。？！]"
_WRAPPER = r"<(/?[a-z]{1,30}[_-][a-z_-]{1,30})(?: [^<>]{0,200})?>"
_CODE = r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)"


class Reminder(NamedTuple):
    """A memory as the hooks know it. Words are joined by spaces."""

    id: str
    scope: str
    topic: str
    error: str
    """For a pitfall: the words of the line that it fails with."""
    command: str
    """For a pitfall: the words of the command that fails, with the program first."""
    line: str
    """What the agent is given."""


def reminder(id_: str, scope: str, type_: str, text: str, line: str) -> Reminder:
    """It rests on the approved text alone, so a corrected or typed pitfall is met like a mined one."""
    command, error = _failure_in(text) if type_ == "pitfall" or "` fails with `" in text else ("", "")
    words = (sorted(topic_words(text)), error_words(error), error_words(command))
    topic, error, command = map(" ".join, words)
    return Reminder(id_, scope, topic, error, command, line)


def for_prompt(reminders: Sequence[Reminder], prompt: str, given: Collection[str]) -> list[Reminder]:
    """The closest first."""
    typed = _typed(prompt)[:_PROMPT_CHARACTERS]
    sentences = [words for sentence in re.split(_SENTENCE_END, typed) if (words := topic_words(sentence))]
    holders = defaultdict(list)
    for number, sentence in enumerate(sentences):
        for word in sentence:
            holders[word].append(number)
    related = [(known, shared) for known in reminders if (shared := holders.keys() & known.topic.split())]
    weights = {word: weight(word, count) for word, count in Counter(w for _, ws in related for w in ws).items()}

    def closeness(known: Reminder, shared: set[str]) -> float:
        sums: defaultdict[int, float] = defaultdict(float)
        for word in shared:
            for number in holders[word]:
                sums[number] += weights[word]
        size = min(known.topic.count(" ") + 1, _GIST_WORDS)
        return max(total / math.sqrt(size * min(len(sentences[n]), _GIST_WORDS)) for n, total in sums.items())

    scored = [(closeness(known, shared), known) for known, shared in related if known.id not in given]
    return [known for score, known in sorted(scored, reverse=True)[:MOST] if score >= CLOSENESS]


def for_output(reminders: Sequence[Reminder], command: str, output: str) -> list[Reminder]:
    """The one pitfall whose error is a line of the output, from the program that it names, if it names one.

    The exit status is no guide: `| tail` hides it, and Codex does not pass it on.
    """
    ran = {word.rpartition("/")[2] for word in re.split(r"[\s;|&()`'\"=]+", command[:_OUTPUT_CHARACTERS].lower())}
    output = f"{output[:_OUTPUT_CHARACTERS]}\n{output[_OUTPUT_CHARACTERS:][-_OUTPUT_CHARACTERS:]}".lower()
    met = []
    for known in reminders:
        error, named = known.error.split(), known.command.split()
        if error and ran.issuperset(named[:1]) and all(word in output for word in error):
            lines = (line for line in output.splitlines() if max(error, key=len) in line)
            if any(set(error_words(line)).issuperset(error) for line in lines):
                met.append((len(error) + sum(1 if word in ran else -0.5 for word in named), known))
    return [max(met)[1]] if met else []


def _failure_in(text: str) -> tuple[str, str]:
    """The command and the error of "`COMMAND` fails with `ERROR`", in any words round them."""
    spans = list(re.finditer(_CODE, text))
    if not spans:
        command, _, rest = text.partition(" fails with ")
        return command, re.split(r"[.;,](?:\s|$)", rest)[0]
    introduced = (n for n, span in enumerate(spans) if text[: span.start()].rstrip(": ").endswith(" with"))
    position = next(introduced, min(1, len(spans) - 1))
    return spans[position - 1][2] if position else "", spans[position][2]


def _typed(prompt: str) -> str:
    """Without code, and without what the agent or a launcher wraps in a tag, such as a paste or a notification."""
    pieces = re.split(_WRAPPER, prompt)
    kept, closing, tags = [], None, set(pieces[1::2])
    for position, piece in enumerate(pieces):
        if position % 2 == 0:
            kept += [piece] * (closing is None)
        elif closing is None:
            closing = f"/{piece}" if f"/{piece}" in tags else None
        elif piece == closing:
            closing = None
    return "\n".join("\n".join(kept).split("```")[::2])
