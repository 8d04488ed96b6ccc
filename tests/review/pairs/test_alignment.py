"""An alignment leaves nothing unexplained, whatever a model may think of the pair."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_assets.review.pairs.alignment import align
from memory_assets.review.wording import spelling

RESTATEMENTS = [
    ("I prefer tabs over spaces.", "I really prefer tabs to spaces"),
    ("I prefer tabs over spaces.", "I like tabs better than spaces."),
    ("I live in Leeds.", "I'm based in Leeds."),
    ("I live in Leeds.", "My home is in Leeds."),
    ("I am allergic to cats.", "I have a cat allergy."),
    ("We use pnpm in this repo.", "This project uses `pnpm`."),
    ("Never put emojis in commit messages.", "No emojis in commit messages."),
    ("I prefer short answers.", "Keep your replies concise."),
    ("Always run the tests before committing.", "Before you commit, run the test suite."),
    ("I am vegetarian.", "I'm a vegetarian."),
    ("My time zone is CET.", "My timezone is CET"),
    ("My uncle is called Bo.", "My uncle's name is Bo."),
    ("We sign the tags in CI.", "Tags are signed in CI."),
]


@pytest.mark.parametrize(("a", "b"), RESTATEMENTS)
def test_a_rewording_aligns(a, b):
    assert align(a, b)
    assert align(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("I moved from Leeds to York.", "I moved to Leeds from York."),
        ("I prefer tabs in Go and spaces in Python.", "I prefer spaces in Go and tabs in Python."),
        ("Tom is Ana's coach.", "Ana is Tom's coach."),
        ("Test the build script.", "Build the test script."),
        ("If the build fails, revert.", "The build fails if you revert."),
        ("I mentor Ana.", "I am mentored by Ana."),
        ("I test your changes.", "You test my changes."),
        ("Call me Bo.", "Call Bo for me."),
        ("Use my key.", "Use your key."),
        ("Tom is my coach.", "Tom is a coach."),
        ("I work for Ana.", "I work with Ana."),
        ("I'm allergic to cats.", "My cat has an allergy."),
        ("I am allergic to cats.", "My great-uncle is allergic to cats."),
        ("I am allergic to cats.", "I am allergic to cats and peanuts."),
        ("I live in Leeds.", "I lived in Leeds."),
        ("I'm based in Leeds.", "I used to live in Leeds."),
        ("I live in Leeds.", "I want to live in Leeds."),
        ("I live in Leeds.", "I no longer live in Leeds."),
        ("I exercise daily.", "I should exercise daily."),
        ("I was a vegetarian.", "I am a vegetarian."),
        ("I am a nurse.", "I have a nurse."),
        ("I use Rust.", "I like Rust."),
        ("I like cats.", "I want a cat."),
        ("I cook at home.", "I scarcely cook at home."),
        ("Don't run all tests.", "Don't run tests."),
        ("Andrea runs the shop.", "Andreas runs the shop."),
        ("Serve it over http.", "Serve it over https."),
        ("Sort with `ls -s`.", "Sort with `ls -S`."),
        ("Fail if size > 5.", "Fail if size < 5."),
        ("Cap it at 5 Mb.", "Cap it at 5 MB."),
        ("I know F.", "I know F#."),
        ("We follow plan A.", "We follow the plan."),
        ('Split on ",".', 'Split on ";".'),
        ("Never use ! in titles.", "Never use ? in titles."),
        ("Start bullets with -.", "Start bullets with —."),
        ("Call save! in seeds.", "Call save in seeds."),
        ("No, use tabs.", "Don't use tabs."),
        ("Tom uses Vim.", "Tom likes Vim."),
        ("Tom uses Vim.", "Tom should use Vim."),
        ("Keep the env file.", "Keep the .env file."),
    ],
)
def test_another_claim_does_not(a, b):
    assert not align(a, b)
    assert not align(b, a)
    assert spelling(a) != spelling(b)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(RESTATEMENTS),
    st.from_regex(r"[qxzж]{3,6}|\d{1,4}|--?[a-zA-Z]|[<>=&|%~^]", fullmatch=True),
    st.data(),
)
def test_any_unknown_word_number_or_symbol_keeps_two_apart(pair, extra, data):
    words = pair[1].split()
    words.insert(data.draw(st.integers(0, len(words))), extra)
    assert not align(pair[0], " ".join(words))


def test_spelling_ignores_only_what_means_nothing():
    assert spelling("I don’t  like **force-pushes** (at all)!") == spelling("i don't like force pushes at all")
