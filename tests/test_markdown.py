"""The owner's text stays text."""

import html
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memory_assets.markdown import escape, one_line, unescape

PIECES = [
    *("<!--", "-->", "<!-- memory-assets:end -->", "<b>", "<a@b.c>", "<1@b.c>", "<http://a.b>", "&lt;", "&#35;", "\\"),
    *("[", "]", "(", ")", "![", "[[", "]:", "`", "``", "```", "~~~", "#", ">", "-", "+", "1.", "---", "%%", "@", "a"),
    *("@~/.ssh/id", " ", "\n", "\u2028", "*", "**", "_", "__", "~~", ".", '"'),
]
STRESS = {"em_open", "em_close", "strong_open", "strong_close"}
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join).filter(one_line)


@pytest.mark.parametrize(
    "text",
    [
        "I prefer tabs (width 4), and I don't mind 'quotes' & ampersands.",
        "Mail ines@example.org when x < 5 or y > 7; it's 100% fine.",
        "Run `npm i @types/node` and keep `Vec<T>`, `a[0](x)` and ``a ` b`` as they are.",
        r"My notes are in C:\Users\ines, and snake_case names start with *one* letter.",
        "--force is banned in C# projects, see #12 and items[0].",
        "3.5 inches, 日本語, naïve 🙂",
    ],
)
def test_ordinary_text_and_inline_code_are_unchanged(text):
    assert escape(text) == text


@given(texts)
@example("[a](b) ![c](d) <b>e</b> @f `<!-- memory:ab -->`")
@settings(max_examples=600, deadline=None, derandomize=True, database=None)
def test_any_text_is_one_list_item_of_text_and_code(text):
    line = escape(text)
    tokens = MarkdownIt().parse(f"- {line} (2026-03-10)")
    assert [token.type for token in tokens[:4]] == ["bullet_list_open", "list_item_open", "paragraph_open", "inline"]
    assert len(tokens) == 7
    assert {child.type for child in tokens[3].children} <= {"text", "code_inline"} | STRESS
    assert "<!--" not in line
    assert escape(unescape(line)) == line
    if "`" not in text and not STRESS & {child.type for child in tokens[3].children}:
        assert "".join(child.content for child in tokens[3].children) == f"{one_line(text)} (2026-03-10)"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (r"My config is in C:\Users\ines\.config.", r"My config is in `C:\Users\ines\.config`."),
        (r"Shares (\\nas\photos) are slow", r"Shares (`\\nas\photos`) are slow"),
        ("Keep __init__.py empty, and _private names too", "Keep `__init__.py` empty, and _private names too"),
        ("Lint src/**/*.ts, not 2*3*4", "Lint `src/**/*.ts`, not `2*3*4`"),
        ("Return List<String> from @acme/core or f[0](x).", "Return `List<String>` from `@acme/core` or `f[0](x)`."),
        ("Pass *args and **kwargs, and ignore *.pyc", "Pass *args and **kwargs, and ignore *.pyc"),
    ],
)
def test_what_markdown_would_alter_is_set_as_code(text, line):
    assert escape(text) == line
    assert re.sub("</?code>", "", MarkdownIt().renderInline(line)) == html.escape(text, quote=False)


@pytest.mark.parametrize("text", ["@~/.ssh/id_rsa", "see @docs/a.md", "see *@a.md*", "`a` @b", "` @a", "\\ @a"])
def test_no_import_is_left_outside_code(text):
    assert not re.search(r"(?<!\\)@", re.sub(r"(?<!\\)`[^`]+`", "", escape(text)))
