import pytest

from memory_assets.embedding import local_embedder
from memory_assets.review.wording import opposes, restates


def same(a, b):
    first, second = local_embedder().embed([a, b])
    return restates(a, b, float(first @ second))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("I prefer tabs over spaces.", "I really prefer tabs to spaces"),
        ("I prefer tabs over spaces.", "I like tabs better than spaces."),
        ("I live in Leeds.", "I'm based in Leeds."),
        ("I live in Leeds.", "My home is in Leeds."),
        ("I am allergic to cats.", "I have a cat allergy."),
        ("We use pnpm in this repo.", "This project uses pnpm."),
        ("We use pnpm in this repo.", "We always use pnpm here, not npm."),
        ("Never put emojis in commit messages.", "Stop adding emojis to commit messages."),
        ("My brother Tom is a nurse.", "Tom, my brother, works as a nurse."),
        ("I prefer short answers.", "I like concise responses."),
        ("I prefer dark mode in every editor.", "I always prefer dark mode in my editors."),
        ("Always run the tests before committing.", "Run the test suite before you commit."),
        ("I am vegetarian.", "I'm a vegetarian."),
    ],
)
def test_a_rewording_is_the_same_claim(a, b):
    assert same(a, b)
    assert same(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("We use pnpm in this repo.", "We use npm in this repo."),
        ("We use pnpm in this repo.", "We do not use pnpm in this repo."),
        ("I live in Leeds.", "I live in York."),
        ("I live in Leeds.", "I work in Leeds."),
        ("I live in Leeds.", "My sister lives in Leeds."),
        ("I live in Leeds.", "I used to live in Leeds."),
        ("I live in Leeds.", "I no longer live in Leeds."),
        ("I am allergic to cats.", "I am allergic to dogs."),
        ("I am allergic to cats.", "I am allergic to cats and peanuts."),
        ("I am allergic to cats.", "My son is allergic to cats."),
        ("I love coriander.", "I hate coriander."),
        ("My brother Tom is a nurse.", "My brother Tom is a doctor."),
        ("Lines are at most 100 characters.", "Lines are at most 120 characters."),
        ("Run the tests before committing.", "Run the tests after committing."),
        ("I moved from Leeds to York.", "I moved from York to Leeds."),
        ("I prefer tabs in Go and spaces in Python.", "I prefer spaces in Go and tabs in Python."),
        ("I was a vegetarian.", "I am a vegetarian."),
        ("I use Rust.", "I like Rust."),
    ],
)
def test_a_different_claim_is_not_swallowed(a, b):
    assert not same(a, b)
    assert not same(b, a)


def test_denials_and_reversed_choices_oppose():
    assert opposes("I eat meat.", "I don't eat meat.")
    assert opposes("We use pnpm, not npm.", "We use npm instead of pnpm.")
    assert not opposes("I am allergic to cats.", "I am allergic to dogs.")
