"""What the pair model must not guess."""

import pytest

from memory_assets.review.pairs.verdicts import REPLACES_FROM, judge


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


@pytest.mark.parametrize(
    "pair",
    [
        ("I work at Halden Labs.", "I moved to Turin."),
        ("I work at Brightwater now.", "I moved to Bergen."),
        ("I drive a Skoda.", "I switched to Zed."),
    ],
)
def test_news_of_one_attribute_leaves_another(pair):
    assert judge(*pair).verdict == "different"


@pytest.mark.parametrize(
    "pair, verdict",
    [
        (("I'm 41 years old.", "I'm 42 years old."), "replaces"),
        (("Our database is at 10.4.0.12.", "Our database is at 10.4.0.21."), "replaces"),
        (("I visit my parents at Easter.", "I visit my parents at Christmas."), "different"),
    ],
)
def test_a_likely_update_replaces_only_if_a_number_is_all_that_changed(pair, verdict):
    judgement = judge(*pair)
    assert (judgement.verdict, 0.5 < judgement.chance < REPLACES_FROM) == (verdict, True)


def test_the_same_words_in_another_order_update_nothing():
    assert judge("We use pnpm in this repo.", "In this repo we use pnpm.").verdict in ("same", "alike")
