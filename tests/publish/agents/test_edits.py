import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from memory_assets.publish.agents.edits import JsonEntry, MarkedBlock

GROUP = {"hooks": [{"command": "python memory_assets/hook.py"}]}

values = st.recursive(st.none() | st.integers() | st.text('"\\{}[],: é\n', max_size=5), st.lists, max_leaves=4)
hooks = st.dictionaries(st.sampled_from(["Start", "End", "Stop"]), st.lists(values, max_size=2))
documents = st.fixed_dictionaries({}, optional={"a": values, "hooks": hooks, "z": values})


@settings(deadline=None, database=None, derandomize=True)
@given(documents, st.sampled_from([None, 0, 4, "\t"]), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_any_json_gains_the_hooks_and_comes_back_byte_for_byte(document, indent, newline, mark):
    original = text = mark + json.dumps(document, indent=indent).replace("[]", "[ ]").replace("\n", newline)
    document, noted = json.loads(original.removeprefix(mark)), []
    for event in ("Start", "End"):
        edit = JsonEntry(kind="hook", path=Path("settings.json"), keys=("hooks", event), value=GROUP)
        noted.append(edit.noting(text))
        text = edit.apply(text, "")
        document.setdefault("hooks", {}).setdefault(event, []).append(GROUP)
    assert json.loads(text.removeprefix(mark)) == document
    for edit in reversed(noted):
        text = edit.revert(text)
    assert text == original


@settings(deadline=None, database=None, derandomize=True)
@given(st.none() | st.text("a \r\n", max_size=8))
def test_any_text_gains_a_block_and_comes_back_byte_for_byte(original):
    edit = MarkedBlock(path=Path("AGENTS.md")).noting(original)
    text = edit.apply(edit.apply(original, "first"), "second \\1")
    assert "first" not in text and "second \\1" in text
    assert edit.revert(text) == original
