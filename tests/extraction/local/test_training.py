import json

import pytest

from memory_assets.extraction.local import PRECISION_AT_THRESHOLD, LocalEngine
from memory_assets.extraction.local.classifier import LABELS
from memory_assets.models import normalise
from training.rows import read_rows
from training.scoring import lower_bound, outcomes, read_set


@pytest.fixture
def evaluation_sets(samples):
    return sorted((samples.parent / "eval").glob("extraction-*.jsonl"))


def test_the_rows_are_well_formed_and_cover_every_label():
    assert {row.label for row in read_rows()} == set(range(len(LABELS)))


def test_a_malformed_row_is_reported_with_its_line(tmp_path):
    (tmp_path / "rows.tsv").write_text("fact\tnote\tI keep bees.\nfcat\tnote\tI keep goats.\n")
    with pytest.raises(ValueError, match=r"rows\.tsv:2"):
        read_rows(tmp_path)


def test_no_training_row_shares_five_words_running_with_the_evaluation_sets(evaluation_sets):
    def runs(text):
        words = normalise(text).split()
        return {tuple(words[start : start + 5]) for start in range(len(words) - 4)}

    lines = [line for path in evaluation_sets for line in path.read_text("utf-8").split("\n") if line]
    evaluated = {run for line in lines for run in runs(json.loads(line)["text"])}
    assert [row.text for row in read_rows() if runs(row.text) & evaluated] == []


def test_a_few_right_answers_cannot_turn_automatic_approval_on():
    assert lower_bound(30, 30) < 0.95 < lower_bound(300, 300)


def test_the_published_precision_is_the_measured_one(evaluation_sets):
    judged = outcomes([row for path in evaluation_sets for row in read_set(path)], LocalEngine())
    confident = [outcome.is_worth_keeping for outcome in judged if outcome.claim.confidence >= 0.9]
    assert lower_bound(sum(confident), len(confident)) == pytest.approx(PRECISION_AT_THRESHOLD, abs=0.02)
