"""Which parts of a mail's body its sender typed: not the quotes, forwards, signatures and footers."""

import re
from collections.abc import Iterator
from itertools import accumulate

from memory_assets.models import Span, SpanKind
from memory_assets.sources.reading.partition import partition
from memory_assets.sources.reading.spans import prose_spans

_WROTE = re.compile(
    r"\b(?:wrote|writes|a écrit|schrieb|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|napsal"
    r"|yazdı|írta|написал|пишет)|写道|寫道|書きました|작성",
    re.IGNORECASE,
)
_DATED_OPENING = re.compile(r"\W*(?:(?:On|Le|Am|El|Em|Il|Op|Den|Dne|W dniu|At|在|\w{2,3},) .{0,25})?\d")
_WHEN_OR_WHO = re.compile(r"\d:\d\d|\w@\w|\b(?:19|20)\d\d\b|\d/\d+/\d")
_HISTORY = re.compile(
    r"\s*(?:[-_=]{2,} ?(?:original|forwarded|reply message|weitergeleitete|ursprüngliche|message d'origine"
    r"|message transféré|mensaje (?:original|reenviado)|mensagem (?:original|encaminhada)|messaggio"
    r"|oorspronkelijk|doorgestuurd|исходное|пересылаемое|原始邮件|转发|転送|元のメッセージ).{0,60}[-_=]{2,}"
    r"|(?:begin forwarded message|anfang der weitergeleiteten nachricht|début du message \w+"
    r"|inicio del mensaje reenviado) ?:)\s*$",
    re.IGNORECASE,
)
_FROM_FIELD = re.compile(
    r"[\s*]*(?:from|von|de|da|van|från|fra|od|lähettäjä|от"
    r"|发件人|寄件者|差出人|보낸 사람)[ *\xa0]*[:：]",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[\s*]*[^\W\d][\w -]{0,14}[*\xa0]*[:：](?!//)")
_RULE = re.compile(r"\s*[-_=]{8,}\s*$")
_DEVICE = re.compile(
    r"\s*(?:sent (?:from|with|via|using) |get outlook for |envoyé (?:de|depuis) m"
    r"|von meinem .* gesendet|gesendet (?:von|mit) |enviado (?:desde|do|de) m|inviato da "
    r"|verzonden (?:vanaf|met) |отправлено (?:с|из) |iPhoneから送信|发自我的)[^,]{0,70}$",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"\W*(?:confidential(?:ity)? (?:notice|note)|disclaimer\W*$|to unsubscribe\b|_{30,}\s*$"
    r"|you(?:'re| are)? receiv(?:ed|ing) this (?:message |e-?mail )?because"
    r"|(?:the (?:information|contents?) (?:contained )?(?:in|of) )?this (?:e-?mail|message|communication)\b"
    r"(?:,? \(?(?:and|including) (?:any|its|all) "
    r"|.{0,40}(?:may contain|is intended (?:only|solely)|privileged)"
    r"|.{0,20}(?:is|are) confidential))",
    re.IGNORECASE,
)
_PATCH = re.compile(r"diff --git |Index: \S+$|Signed-off-by: |-----BEGIN PGP SIGNATURE")
_WRAPPED = re.compile(r"(?m)^(.{60,79}[^\s.!?:])\n(?=[^\W\d])")
_SIGNATURE_LINES = 12


def mail_spans(text: str) -> tuple[Span, ...]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    borrowed = [Span(kind, starts[first], starts[last]) for kind, first, last in _borrowed(lines)]
    # Pastes are looked for in what is left, or "… wrote:" would seem to hand over the whole mail.
    spans = partition(len(text), borrowed)
    left = (text[start:end] if kind == "own" else "\n" * (end - start) for kind, start, end in spans)
    return partition(len(text), borrowed, prose_spans("".join(left)))


def unwrapped(text: str, spans: tuple[Span, ...]) -> str:
    """Own prose without the line breaks that the mail program put into its sentences. No offset changes."""
    return "".join(
        _WRAPPED.sub(r"\1 ", text[start:end]) if kind == "own" else text[start:end] for kind, start, end in spans
    )


def _borrowed(lines: list[str]) -> Iterator[tuple[SpanKind, int, int]]:
    """Runs of lines as (kind, first, after the last). A later run overrides an earlier one."""
    in_signature = False
    for at, whole in enumerate(lines):
        line = whole[:300]
        if _is_quoted(line):
            yield "quoted", at, at + 1
        elif _HISTORY.match(line) or _opens_header_block(lines, at):
            yield "quoted", at, len(lines)
            return
        elif (first := _attribution_start(lines, at)) is not None:
            if not _is_quoted(_next_text(lines, at)):
                yield "quoted", first, len(lines)
                return
            yield "quoted", first, at + 1
        elif _PATCH.match(line):
            yield "code", at, len(lines)
            return
        elif in_signature or _opens_signature(lines, at) or _FOOTER.match(line):
            in_signature = True
            yield "pasted", at, at + 1
        elif _DEVICE.match(line) or _RULE.match(line):
            yield "pasted", at, at + 1


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _next_text(lines: list[str], at: int) -> str:
    return next((line for line in lines[at + 1 : at + 8] if line.strip()), "")


def _opens_signature(lines: list[str], at: int) -> bool:
    """The standard mark ends in a space. Without it, it may be a dash between two paragraphs."""
    if lines[at].rstrip() != "--":
        return False
    following = lines[at + 1 : at + 2 * _SIGNATURE_LINES]
    return lines[at] != "--" or sum(bool(line) and not _is_quoted(line) for line in following) <= _SIGNATURE_LINES


def _opens_header_block(lines: list[str], at: int) -> bool:
    """Outlook's "From: … Sent: … Subject: …" above a message that it does not otherwise mark."""
    if not _FIELD.match(lines[at]):
        return False
    fields = [line[:300] for line in lines[at : at + 8] if _FIELD.match(line)]
    opens = _FROM_FIELD.match(lines[at]) or re.match(r"(?:Date|Subject|To): ", lines[at])
    return bool(
        opens and len(fields) >= 3 and any(map(_FROM_FIELD.match, fields)) and any(map(_WHEN_OR_WHO.search, fields))
    )


def _attribution_start(lines: list[str], at: int) -> int | None:
    """Where an "On …, … wrote:" starts that ends on this line. It may be wrapped over three."""
    if not lines[at].rstrip().endswith((":", "：")) or len(lines[at]) > 300:
        return None
    before_quote = _is_quoted(_next_text(lines, at))
    for first in range(at, max(at - 3, -1), -1):
        if not lines[first].strip() or _is_quoted(lines[first]):
            break
        joined = " ".join(line[:300] for line in lines[first : at + 1])
        is_dated = _DATED_OPENING.match(joined) and _WHEN_OR_WHO.search(joined)
        if is_dated and (before_quote or _WROTE.search(joined) or re.search(r"@\S+> ?:\s*$", joined)):
            return first
    line = lines[at]
    names_a_writer = _WROTE.search(line) or _WHEN_OR_WHO.search(line) or line.startswith(("Quoting ", "Excerpts "))
    return at if before_quote and names_a_writer else None
