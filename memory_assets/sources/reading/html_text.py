"""HTML from mail and calendars as plain text, in which quoted passages start with `>`."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_INVISIBLE = {"head", "script", "style", "template", "title", "svg", "-comment"}
_PARAGRAPHS = {"p", "blockquote", "table", "ul", "ol", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr", "pre", "dd", "dt", "section", "article", "header", "footer", *_PARAGRAPHS}
_HIDDEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all|(?:opacity|max-height)\s*:\s*0(?![.\d])",
    re.IGNORECASE,
)
_QUOTE_CLASS = re.compile(r"gmail_attr|moz-cite-prefix|moz-forward-container|yahoo_quoted|protonmail_quote")
_HISTORY_ID = re.compile(r"divRplyFwdMsg|appendonsend|stopSpelling|OLK_SRC_BODY_SECTION|reference-message")
_SIGNATURE = re.compile(r"gmail_signature(?!_prefix)|moz-signature|AppleMailSignature|\b(?:x_)?Signature\b")
_FILLER = re.compile("[\u200b\u034f\ufeff\u00ad]|(?<=\\s)\u200c")
# Parsing time grows with the square of the nesting depth, and no written message comes near this many tags.
_MAX_TAGS = 20_000


def html_text(html: str) -> str:
    html = "<".join(html.split("<", _MAX_TAGS + 1)[: _MAX_TAGS + 1])
    page = _Page()
    body = LexborHTMLParser(html).body
    # (node, inside a quote, inside <pre>, leaving it). Mail nests deeper than Python recurses.
    stack = [(body, False, False, False)] if body else []
    while stack:
        node, quoted, verbatim, leaving = stack.pop()
        if leaving:
            page.end_block(node)
        elif node.tag == "-text":
            page.write(node.text_content or "", quoted, verbatim)
        elif node.tag == "br":
            page.lines.append("")
        elif node.tag not in _INVISIBLE and not _is_hidden(node):
            page.start_block(node, quoted)
            state = (quoted or _is_quote(node), verbatim or node.tag == "pre")
            stack.append((node, *state, True))
            stack += [(child, *state, False) for child in reversed(list(node.iter(include_text=True)))]
    text = _FILLER.sub("", "\n".join(line.rstrip() for line in page.lines))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


class _Page:
    def __init__(self) -> None:
        self.lines = [""]
        self.in_history = False
        """Outlook does not wrap the message that it answers: it marks where that starts."""

    def write(self, text: str, quoted: bool, verbatim: bool = False) -> None:
        for index, piece in enumerate(text.split("\n") if verbatim else [re.sub(r"\s+", " ", text)]):
            if index:
                self.lines.append("")
            if self.lines[-1]:
                self.lines[-1] += piece.lstrip() if self.lines[-1].endswith(" ") else piece
            elif piece.strip():
                prefix = "> " if quoted or self.in_history else ""
                self.lines[-1] = prefix + (piece if verbatim else piece.lstrip())

    def start_block(self, node: LexborNode, quoted: bool) -> None:
        self.end_block(node)
        self.in_history = self.in_history or bool(_HISTORY_ID.search(_names(node)))
        if _SIGNATURE.search(_names(node)) and node.text().strip():
            self.lines.append("")
            self.write("--", quoted)
            self.lines.append("")
        elif node.tag == "li":
            self.write("- ", quoted)

    def end_block(self, node: LexborNode) -> None:
        if node.tag in ("td", "th"):
            self.write(" ", quoted=False)
        elif node.tag in _LINES and self.lines[-1]:
            # Outlook writes every line as a paragraph without margins.
            self.lines += ["", ""] if node.tag in _PARAGRAPHS and "MsoNormal" not in _names(node) else [""]


def _names(node: LexborNode) -> str:
    attributes = node.attributes
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}"


def _is_hidden(node: LexborNode) -> bool:
    return "hidden" in node.attributes or bool(_HIDDEN.search(node.attributes.get("style") or ""))


def _is_quote(node: LexborNode) -> bool:
    names = _names(node)
    if node.tag == "blockquote" or _QUOTE_CLASS.search(names):
        return True
    # Gmail's wrapper also holds the answers that are typed between its block quotes.
    return "gmail_quote" in names and not any(child.tag == "blockquote" for child in node.iter())
