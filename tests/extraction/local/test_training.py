import json
import re

import pytest

from memory_assets.extraction.local.classifier import LABELS
from memory_assets.extraction.local.engine import PRECISION_AT_THRESHOLD, LocalEngine
from memory_assets.models import digest, normalise
from training.prompts import LABELLED, prompt_rows, read_prompts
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


def test_labels_are_joined_to_transcripts_by_their_hashes(tmp_path):
    rule = "we never squash here"
    turns = [
        ("assistant", "a1", "Squashing the commits."),
        ("user", "u1", "[Request interrupted by user]"),
        ("user", "u2", f"Undo the last step. {rule}"),
        ("user", "u3", "Nobody labelled this prompt."),
    ]
    records = [{"type": role, "uuid": id_, "message": {"role": role, "content": text}} for role, id_, text in turns]
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada" / "session.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    memory = {"quote": digest(rule), "length": len(rule), "type": "decision", "maybe": False, "standalone": True}
    (tmp_path / "ada.jsonl").write_text(json.dumps({"prompt": digest("u2"), "memories": [memory | {"worth": 3}]}))

    (prompt,) = read_prompts(tmp_path, labelled=tmp_path)
    assert prompt.conversation.messages[0].interrupted
    rows = [(LABELS[row.label], row.text) for row in prompt_rows([prompt])]
    assert rows == [("none", "Undo the last step."), ("decision", rule)]


def test_the_labels_of_real_prompts_hold_none_of_their_text():
    files = [path.read_text() for path in LABELLED.glob("*.jsonl")]
    values = {value for text in files for value in re.findall(r':"([^"]*)"', text)}
    assert {value for value in values if not re.fullmatch("[0-9a-f]{16}", value)} <= set(LABELS)
    assert values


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
