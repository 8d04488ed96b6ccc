from functools import partial

import pytest

from memory_assets.extraction.local.classifier import WEIGHTS, load_model
from memory_assets.extraction.local.sentences import sentences
from memory_assets.extraction.local.wording import entry_for, tidy
from memory_assets.extraction.models import Message


def split(text):
    return sentences(Message(id="m1", role="owner", text=text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Dr. Ito, e.g. by post. Then wait!", ["Ask Dr. Ito, e.g. by post.", "Then wait!"]),
        ("Run `a. b` in v1.2 first", ["Run `a. b` in v1.2 first"]),
        ('He wrote "Go. Now." on it', ['He wrote "Go. Now." on it']),
        ("# Title\n1. one\n- [ ] chore\n| a | b |\ntags:: x", ["one"]),
        ("short line\nanother one", ["short line", "another one"]),
        ("word " * 14 + "and\nthe rest.", ["word " * 14 + "and\nthe rest."]),
    ],
)
def test_prose_is_split_into_sentences(text, expected):
    assert [sentence.text for sentence in split(text)] == expected


@pytest.mark.parametrize(
    ("quote", "entry"),
    [
        ("can you note that we always tag releases by hand?", "We always tag releases by hand."),
        ("please add to AGENTS.md that mocks are banned", "Mocks are banned."),
        ("ok so, btw im left handed lol :)", "I'm left handed."),
        ("From now on, dont push on fridays, thanks!", "Don't push on fridays."),
        ("I use [[Neovim|nvim]] and **[tmux](https://example.org)** 🎉", "I use nvim and tmux."),
        ("no we dont squash", "We don't squash."),
        ("keep in mind, staging is shared.\\", "Staging is shared."),
        ("No mocks in unit tests", "No mocks in unit tests."),
        ("Next time you deploy, warn me", "Next time you deploy, warn me."),
        ("pnpm-lock.yaml is never edited", "pnpm-lock.yaml is never edited."),
        ("name the index `i` in __init__.py and my_var_name", "Name the index `i` in __init__.py and my_var_name."),
        ("and/or is banned in the docs", "and/or is banned in the docs."),
    ],
)
def test_an_entry_loses_its_chatter_and_keeps_its_meaning(quote, entry):
    assert tidy(quote) == entry


@pytest.mark.parametrize(
    ("text", "title", "entry", "standalone"),
    [
        ("We have a staging server. It is never reset.", None, "We have a staging server. It is never reset.", True),
        ("- [[Zotero]]\n  - I use it for every paper", None, "Zotero: I use it for every paper.", True),
        ("I use it for every paper", "Zotero", "Zotero: I use it for every paper.", True),
        ("I use it for every paper", "2025-03-01", "I use it for every paper.", False),
        ("the second one is how we do it here", None, "The second one is how we do it here.", False),
        ("why is there a mock again?", None, "Why is there a mock again?", False),
        ("I have done so for years", None, "I have done so for years.", False),
        ("This repo uses tabs", None, "This repo uses tabs.", True),
    ],
)
def test_an_entry_is_widened_to_its_antecedent_or_marked(text, title, entry, standalone):
    leans = partial(load_model(WEIGHTS).leans, channel="note")
    assert entry_for(split(text)[-1], "fact", title, leans) == (entry, standalone)
