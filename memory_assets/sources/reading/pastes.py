"""Nothing marks a paste, so its looks must tell: a program's output, or another writer's document."""

import re
from collections.abc import Iterator

_LONG_MESSAGE = 600
"""Characters. Below this, Markdown formatting is more likely the person's own."""
_CLOSING_REMARK = 200
_LINE_SNIFFED = 300

_OUTPUT = re.compile(
    r"""\s*(?:
        \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d\b | \[\w+[:/-][\w:/-]+\]\s
      | \[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAIL|FAILED|PASS|PASSED)\b | npm\ (?:ERR!|error|warn)
      | (?:[\w.]*(?:Error|Exception|Warning)|error|fatal|panic|warning|remote)(?:\[\w+\])?:\s
      | Traceback\ \(most | File\ ".*",\ line\ \d | at\ \S+\ ?\(.*[:.]\w+\)$ | (?:at|\S+\ @)\ \S+:\d+$
      | goroutine\ \d | Caused\ by: | E\ {3} | [_=]{5,}\ \S | \d+\ {3,}\S
      | [\w./\\-]+\.\w+[:(]\d+(?:[:,]\d+\)?)?(?::|$|\ \+0x|\ \ |\ -\ (?:error|warning))
      | diff\ --git | index\ [0-9a-f]+\.\. | @@\ -\d | (?:\+\+\+|---)\ [ab]/ | ---\ (?:FAIL|PASS) | ===\ RUN
      | [$❯➜]\ +\S | [\w.-]+@[\w.-]+[:\ ]\S*\ ?[$%\#]\ | PS\ [A-Z]:\\ | [│┃├└┌╭╰─━⎿⏺✗✘]
    )""",
    re.VERBOSE,
)
_SOURCE = re.compile(
    r"""\s*(?:
        [\]})]+[,;)]*$ | .*(?:[{]|\);|\)\ =>|\]\()$ | "[^"]+":\s | <[/?!]?[a-zA-Z][^>@]*>(?:.*>)?$
      | (?:def|func|fn|function)\ \w+\( | class\ \w+[(:] | (?:const|let|var)\ \w+\ = | import\ [\w.]+$
      | from\ [\w.]+\ import\ | [\w.\[\]]+\ :?=\ \S | \#include\b | \#!/
    )""",
    re.VERBOSE,
)
_FORMATTED = re.compile(r"\s*(?:\#{1,6} |\|.*\|\s*$|(?:[-*•] |\d+\. )?(?:\*\*[^*]+\*\*|\[P\d\]))")
_FIRST_PERSON = re.compile(r"(?<![\w.-])(?:[Ii]|[Mm]y|[Ww]e|[Oo]ur)(?: |['’][a-z]+ )[a-z]")
_REQUEST = re.compile(r"\?$|^(?:please|can you|could you|fix|always|never|don't|from now on) ", re.IGNORECASE)
_HANDOVER = re.compile(
    r"""(?<!\bi\ )(?<!\bwe\ )\b(?:said|says|wrote|writes|replied|reported|suggested|sent\ me)\b
      | \b(?:summari[sz]e|translate|proofread|rewrite|rephrase|incorporate|pasted)\b[^.!?]*$
      | \b(?:the|this|that|an|his|her|their|following)\ (?:\w+\ )?
        (?:e-?mail|letter|article|post|transcript|report|review|output|logs?|bit|text)\W*$
      | \b(?:review|feedback|comments?|findings?|response|answer|message|e-?mail)\ (?:from|by)\ (?!me\b)
      | \b(?:got|received)\ (?:\w+\ ){0,2}(?:review|feedback|comment|question|response|message|e-?mail)""",
    re.IGNORECASE | re.VERBOSE,
)


def pasted_lines(lines: list[str], unmarked: list[bool]) -> set[int]:
    """Which of the unmarked lines the writer did not write."""
    text = {i: line.rstrip(" \t\\") for i, line in enumerate(lines) if unmarked[i] and line.strip(" \t\\").strip()}
    return {*_output(text), *_document(text)}


def _is_sentence(line: str) -> bool:
    line = line[:_LINE_SNIFFED]
    return not line[0].isspace() and sum(letter.isalpha() or letter in " ,'’" for letter in line) >= 0.8 * len(line)


def _is_voice(line: str) -> bool:
    """Whether a line reads as a person speaking, even in the middle of a log."""
    return line[0].isalpha() and _is_sentence(line) and bool(_FIRST_PERSON.search(line) or _REQUEST.search(line))


def _is_machine(line: str) -> bool:
    head = line[:_LINE_SNIFFED]
    return bool(_OUTPUT.match(head) or _SOURCE.match(head)) and not (_is_voice(line) and _FIRST_PERSON.search(line))


def _output(text: dict[int, str]) -> Iterator[int]:
    """From each line of output or code until the person speaks again, or the paste's last line is past."""
    machine = {index for index, line in text.items() if _is_machine(line)}
    last, pasting = max(machine, default=-1), False
    for index, line in text.items():
        if index in machine:
            pasting = True
        elif pasting:
            after_gap = index - 1 not in text
            may_resume = (index > last and (after_gap or line[0].isalpha())) or (after_gap and index + 1 not in text)
            pasting = not (_is_voice(line) or (may_resume and _is_sentence(line)))
        if pasting:
            yield index


def _document(text: dict[int, str]) -> list[int]:
    """Text that the writer hands over ("the reviewer said:"), or that is formatted as models format."""
    indexes = list(text)
    starts = [i + 1 for i in indexes[:3] if text[i].endswith(":") and _HANDOVER.search(text[i][-120:])]
    formatted = [index for index in indexes if _FORMATTED.match(text[index])]
    if len(formatted) >= 2 and sum(map(len, text.values())) >= _LONG_MESSAGE:
        starts.append(formatted[0])
    pasted = [index for index in indexes if starts and index >= min(starts)]
    if len(pasted) > 1 and pasted[-1] - 1 not in text and _is_closing_remark(text[pasted[-1]]):
        pasted.pop()
    return pasted


def _is_closing_remark(line: str) -> bool:
    """A short request after the paste. A model's own sign-off offers something instead."""
    offer = re.match(r"(?i)would you like|want me to|shall i|should i|do you want", line)
    return len(line) < _CLOSING_REMARK and not offer and bool(_REQUEST.search(line))
