"""The owner's text as one line of Markdown that can only ever be text, and back again."""

import re

GENERATED = "<!-- memory-assets:generated"
"""Opens every file that we render. The readers never extract from what follows it."""

# Our own marks are found by plain search, so not even a code span may hold the start of a comment.
_CODE = r"(?P<code>(?<!`)(?P<ticks>`+)(?!`)(?:(?!<!--).)+?(?<!`)(?P=ticks)(?!`))"
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_ACTIVE = re.compile(
    rf"""{_CODE}
      | (?P<comment><!--)
      | `+
      | \\(?={_PUNCTUATION})
      | <(?=[A-Za-z/!?]|[^\s@<]*@)                  # HTML, autolinks
      | &(?=\#?\w+;)                                # entities
      | (?<=\])\( | (?<=\[)\[ | (?<=%)%             # links, wikilinks, Obsidian's comments
      | (?<![^\W_])@(?=\S)                          # Claude Code's imports, but no mail address
      | ^(?:\#(?=\#*(?:\ |$)) | [>\[] | ~(?=~~) | [-+*](?=\ |$) | [-*_](?=[-*_\ ]*$))""",
    re.VERBOSE,
)
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))")
_ESCAPED = re.compile(rf"\\(?P<plain>{_PUNCTUATION})|&lt;(?=!--)|{_CODE}")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    """Ordinary prose and inline code come through unchanged."""
    return _NUMBERED.sub(r"\1\\", _ACTIVE.sub(_defuse, one_line(text)))


def unescape(line: str) -> str:
    return _ESCAPED.sub(lambda match: match["code"] or match["plain"] or "<", line)


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


def _defuse(match: re.Match[str]) -> str:
    if match["comment"]:
        return "&lt;!--"
    return match["code"] or "".join(f"\\{character}" for character in match[0])
