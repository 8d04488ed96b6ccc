"""The real samples, against counts from a script that is independent of the product."""

import pytest

from memory_assets.sources import source_kind
from tests.sources.agents.invented import Reading

KINDS = ("claude-code", "codex", "cursor", "chatgpt", "claude-ai")


def expected_counts(samples, kind):
    for line in (samples / "ai-sessions.md").read_text(encoding="utf-8").splitlines():
        if line.startswith(f"| `{kind}/"):
            cells = [cell.strip(" `") for cell in line.split("|")]
            yield cells[1], tuple(map(int, cells[7:10]))


@pytest.mark.parametrize("kind", KINDS)
def test_each_folder_gives_its_expected_counts(samples, kind):
    expected, found = dict(expected_counts(samples, kind)), {}
    for folder in expected:
        reading = Reading(source_kind(kind), samples / folder)
        extra = sum("extra" in event.meta for event in reading.prompts)
        found[folder] = (len(reading.prompts) - extra, extra, len(reading.replies))
        assert reading.problems == []
        assert len(set(reading.ids)) == len(reading.ids)
    assert found == expected != {}


@pytest.mark.parametrize("name", KINDS)
def test_no_file_is_passed_over_in_silence(samples, name):
    kind, root = source_kind(name), samples / name
    assert [file for file in kind.files(root) if file.stat().st_size and not list(kind.read(root, file))] == []


@pytest.mark.parametrize("kind", [*KINDS, "jsonl"])
def test_a_kind_detects_only_its_own_samples(samples, kind):
    roots = [folder for folder in (*samples.glob("*"), *samples.glob("*/*")) if folder.is_dir()]
    detected = {root for root in roots if source_kind(kind).detect(root)}
    assert detected == {root for root in roots if root.relative_to(samples).parts[0] == kind}
