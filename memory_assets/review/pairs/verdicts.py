"""What two statements are to each other."""

from typing import Literal, NamedTuple

from memory_assets.review.pairs.alignment import align, contrast
from memory_assets.review.pairs.model import pair_model
from memory_assets.review.wording import keywords, spelling

Verdict = Literal["same", "alike", "replaces", "different"]
"""`alike` is probably the same, but not surely. Only what is `same` is ever folded."""

SAME_FROM = 0.15
"""Low, because the model only has to confirm an alignment."""
ALIKE_FROM = 0.5
REPLACES_FROM = 0.9
"""High, because a missed offer still shows the close memory, while a wrong one retires a true memory."""
NEW_NUMBER_FROM = 0.5
"""Enough where nothing but a number changed, since both then speak of one thing."""


class Judgement(NamedTuple):
    verdict: Verdict
    chance: float
    """That the later of the two replaces the other."""


def judge(text: str, other: str) -> Judgement:
    """Raises `UnavailableError` when the model cannot be downloaded."""
    if spelling(text) == spelling(other):
        return Judgement("same", 0)
    chances = pair_model().chances(text, other)
    if chances.same >= SAME_FROM and _are_aligned(text, other):
        return Judgement("same", chances.replaces)
    if chances.same >= ALIKE_FROM and not contrast(text, other):
        return Judgement("alike", chances.replaces)
    # An update has something new to say.
    if chances.same + chances.replaces >= ALIKE_FROM and _are_aligned(text, other):
        return Judgement("alike", chances.replaces)
    needed = NEW_NUMBER_FROM if _differ_only_in_numbers(text, other) else REPLACES_FROM
    return Judgement("replaces" if chances.replaces >= needed else "different", chances.replaces)


def is_same(text: str, other: str) -> bool:
    """As `judge` would find, but most pairs never reach the model."""
    return spelling(text) == spelling(other) or (_are_aligned(text, other) and judge(text, other).verdict == "same")


def _are_aligned(text: str, other: str) -> bool:
    return align(text, other) and align(other, text)


def _differ_only_in_numbers(text: str, other: str) -> bool:
    a, b = keywords(text), keywords(other)
    return bool(a - b and b - a) and all(any(map(str.isdigit, word)) for word in a ^ b)
