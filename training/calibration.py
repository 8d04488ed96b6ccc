"""Fits what a prompt's surroundings add to a score, and the curve from score to confidence.

Both need scores as they will be for a stranger, so each prompt comes with weights that never saw its author.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from memory_assets.embedding import Vectors
from memory_assets.extraction.local.classifier import Model
from memory_assets.extraction.local.confidence import strength
from memory_assets.extraction.local.selection import THRESHOLDS, Statement, statements
from memory_assets.extraction.local.surroundings import SIGNS, Setting, settings, signs
from memory_assets.extraction.local.wording import tidy
from training.prompts import Prompt

SLACK = 1.5
"""Statements this far below the threshold take part, since their surroundings may lift them over it."""

Fold = tuple[dict[str, Vectors], list[Prompt]]


def calibrate(folds: Sequence[Fold]) -> dict[str, Vectors]:
    # The models share this array, so the second pass sees the signs that the first has fitted.
    weights = {"signs": np.zeros(len(SIGNS), np.float32)}
    models = [(Model(sentence_weights | weights), prompts) for sentence_weights, prompts in folds]

    cases = list(_cases(models, THRESHOLDS["agent"] - SLACK))
    features = [[statement.margin, *signs(statement.sentence, setting)] for statement, setting, _ in cases]
    slope, *added = LogisticRegression().fit(features, [worth for *_, worth in cases]).coef_[0]
    weights["signs"][:] = np.array(added) / slope
    print("signs:", *(f"{name} {weight:+.2f}" for name, weight in zip(SIGNS, weights["signs"], strict=True)))

    cases = list(_cases(models, THRESHOLDS["agent"]))
    strengths = [[strength(statement, tidy(statement.sentence.text), "agent")] for statement, *_ in cases]
    curve = LogisticRegression().fit(strengths, [worth for *_, worth in cases])
    return weights | {"slope": curve.coef_[0, 0], "intercept": curve.intercept_[0]}


def _cases(models: list[tuple[Model, list[Prompt]]], threshold: float) -> Iterator[tuple[Statement, Setting, bool]]:
    """Each statement, and whether it is worth keeping."""
    for model, prompts in models:
        for prompt in prompts:
            (setting,) = settings(prompt.conversation)
            for statement in statements(setting, model, threshold):
                start, end = statement.sentence.start, statement.sentence.end
                if start < prompt.read:
                    worth = any(label.is_worth_keeping and label.matches(start, end) for label in prompt.labels)
                    yield statement, setting, worth
