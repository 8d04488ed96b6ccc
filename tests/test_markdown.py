"""The owner's text stays text."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memory_assets.markdown import escape, one_line, unescape

PIECES = [
    *("<!--", "-->", "<!-- memory-assets:end -->", "<b>", "<a@b.c>", "<1@b.c>", "<http://a.b>", "&lt;", "&#35;", "\\"),
    *("[", "]", "(", ")", "![", "[[", "]:", "`", "``", "```", "~~~", "#", ">", "-", "+", "1.", "---", "%%", "@", "a"),
    *("@~/.ssh/id", " ", "\n", "\u2028"),
]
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
    assert {child.type for child in tokens[3].children} <= {"text", "code_inline"}
    assert "<!--" not in line
    assert unescape(line) == one_line(text)


@pytest.mark.parametrize("text", ["@~/.ssh/id_rsa", "see @docs/a.md", "see *@a.md*", "`a` @b", "` @a", "\\ @a"])
def test_no_import_is_left_outside_code(text):
    assert not re.search(r"(?<!\\)@", escape(text))
