"""What the pair model must not guess."""

import pytest

from memory_assets.review.pairs.verdicts import judge


@pytest.mark.parametrize(
    "pair",
    [
        ("Run tests before merging.", "Run tests after merging."),
        ("I can drive.", "I must drive."),
        ("Guests may bring a dog.", "Guests should bring a dog."),
        ("Water the ferns during the holidays.", "Water the ferns after the holidays."),
    ],
)
def test_another_word_of_a_closed_class_is_another_claim(pair):
    assert judge(*pair).verdict in ("different", "replaces")


def test_the_same_words_in_another_order_update_nothing():
    assert judge("We use pnpm in this repo.", "In this repo we use pnpm.").verdict in ("same", "alike")
