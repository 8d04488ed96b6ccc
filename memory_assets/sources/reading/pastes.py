"""Nothing marks a paste, so its looks must tell: a program's output, or another writer's document."""

import re
from collections.abc import Iterator
from itertools import groupby

LONG_MESSAGE = 600
"""Characters. Below this, Markdown formatting is more likely the person's own."""

_OUTPUT = re.compile(
    r"""\s*(?:
        \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d\b
      | \[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAIL|FAILED|PASS|PASSED)\b | npm\ (?:ERR!|error|warn)
      | (?:[\w.]*(?:Error|Exception|Warning)|error|fatal|panic|warning|remote|hint)(?:\[\w+\])?:\s
      | Traceback\ \(most | File\ ".*",\ line\ \d | at\ \S+\ ?\(.*[:.]\w+\)$ | at\ \S+:\d+
      | goroutine\ \d | Caused\ by:
      | [\w./\\-]+\.\w+[:(]\d+(?:[:,]\d+\)?)?(?::|\s*$|\ \+0x)
      | diff\ --git | index\ [0-9a-f]+\.\. | @@\ -\d | (?:\+\+\+|---)\ [ab]/ | ---\ (?:FAIL|PASS) | ===\ RUN
      | [$❯➜]\ +\S | \S+@\S+[:\ ]\S*\ ?[$%\#]\ | PS\ [A-Z]:\\ | [│┃├└┌╭╰─━⎿⏺✓✔✗✘]
    )""",
    re.VERBOSE,
)
_SOURCE = re.compile(
    r"""\s*(?:
        [\]})]+[,;)]*$ | .*(?:[{]|\);|\)\ =>|\]\()$ | "[^"]+":\s | </?[a-zA-Z][^>]*>(?:.*>)?$
      | (?:def|func|fn|function)\ \w+\( | class\ \w+[(:] | (?:const|let|var)\ \w+\ = | import\ [\w.]+$
      | from\ [\w.]+\ import\ | [\w.\[\]]+\ :?=\ \S | \#include | \#!/
    )""",
    re.VERBOSE,
)
_DIFF_START = re.compile(r"diff --git |@@ -\d")
_FORMATTED = re.compile(
    r"\s*(?:\#{1,6} |\|.*\|\s*$|(?:[-*•] |\d+\. )?\*\*[^*]+\*\*|(?:[-*•] |\d+\. )?\[P\d\]|• )"
)
_HANDOVER = re.compile(
    r"\b(?:review(?:er|s)?|feedback|comments?|findings?|said|says|wrote|replied|response|answer|output|logs?"
    r"|e-?mail|message|article|transcript|report|summari[sz]e|translate|proofread|rewrite|pasted?)\b",
    re.IGNORECASE,
)


def pasted_lines(lines: list[str], unmarked: list[bool]) -> set[int]:
    """Which of the unmarked lines the writer did not write."""
    groups = groupby(range(len(lines)), key=lambda index: unmarked[index] and bool(lines[index].strip()))
    paragraphs = [list(group) for is_text, group in groups if is_text]
    pasted = {index for paragraph in paragraphs for index in _output(lines, paragraph)}
    return pasted.union(_document(lines, paragraphs))


def _is_sentence(line: str) -> bool:
    words = line.split()
    plain = sum(word.strip(".,?!:'’").replace("'", "").isalpha() for word in words)
    return not line[0].isspace() and line[0] not in "+-" and plain >= 0.7 * len(words)


def _output(lines: list[str], paragraph: list[int]) -> Iterator[int]:
    """From a paragraph's first line of output or code to its last, with what trails it and is no sentence."""
    hits = [i for i in paragraph if _OUTPUT.match(lines[i][:300]) or _SOURCE.match(lines[i][:300].rstrip())]
    if hits:
        end = hits[-1] + 1
        while end <= paragraph[-1] and not _is_sentence(lines[end]):
            end += 1
        yield from range(hits[0], end)


def _document(lines: list[str], paragraphs: list[list[int]]) -> list[int]:
    """Text that the writer hands over ("the reviewer said:"), or that is formatted as models format."""
    indexes = [index for paragraph in paragraphs for index in paragraph]
    if len(indexes) < 2:
        return []
    starts = [
        i + 1 for i in indexes[:3] if lines[i].rstrip().endswith(":") and _HANDOVER.search(lines[i][-120:])
    ]
    formatted = [index for index in indexes if _FORMATTED.match(lines[index])]
    if len(formatted) >= 2 and sum(len(lines[index]) for index in indexes) >= LONG_MESSAGE:
        starts.append(formatted[0])
    if not starts:
        return []
    last = paragraphs[-1]
    closing_remark = len(last) == 1 and last[0] > min(starts) + 1 and last[0] not in formatted
    end = last[0] if closing_remark and len(lines[last[0]]) < 200 else len(lines)
    return [index for index in indexes if min(starts) <= index < end]
