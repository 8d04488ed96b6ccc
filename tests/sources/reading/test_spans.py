import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_assets.sources.reading.spans import prose_spans

REVIEW = "## Findings\n\n" + "- **Naming**: the project should always use snake case in its modules.\n" * 10
TRACE = 'Traceback (most recent call last):\n  File "a.py", line 3, in go\n    go()\nValueError: never use tabs'


def own(text, **options):
    spans = prose_spans(text, **options)
    return " ".join(" ".join(text[span.start : span.end] for span in spans if span.kind == "own").split())


@pytest.mark.parametrize(
    "text",
    [
        "Use `pnpm test`, not `npm test`.",
        "Some feedback:\n- never mock the database\n- keep commits small",
        "Rules:\n- formatting\n    - tabs\n\n    in every file",
        "As I said:\nuse tabs",
        "Warning: I am allergic to nuts.",
        "Rewrite the parser. These are my rules:\nNo globals.",
        "**Always** use tabs.\n**Never** use spaces.",
        "For commit messages: use the imperative.",
        "A rule for all reviews and replies: no emoji.",
        "Two asks: use tabs, and never rebase.",
        "From Monday: no deploys after four.",
        "Here is what I sent:\nI live in Oslo.",
        "Hi Claude,\nI live in Oslo.\nThanks,\nInes",
        "--- Rules ---\nUse tabs.\n--- Rules ---",
        "私は大阪に住んでいます。",
    ],
)
def test_typed_prose_is_all_own(text):
    assert [span.kind for span in prose_spans(text)] == ["own"]


@pytest.mark.parametrize(
    ("middle", "kind"),
    [
        ("```py\nI live in Oslo\n\n> x\n```", "code"),
        ("    I live in Oslo", "code"),
        ("> I live in Oslo", "quoted"),
        (TRACE, "pasted"),
        ("2025-03-14 09:30:00 INFO started\nAlways-on mode enabled\n\n[db:init] ready", "pasted"),
        ("diff --git a/x b/x\n@@ -1 +1 @@\n-Use spaces\n+Use tabs\n\n context line", "pasted"),
        (REVIEW, "pasted"),
        ("[RECALLED NOTES]\nI live in Oslo\n[/RECALLED NOTES]", "pasted"),
        ("=== Begin context ===\nI live in Oslo\n\n=== End of context ===", "pasted"),
        ("<!-- recall:start -->\n[a]\nI live in Oslo\n[/a]\n<!-- recall:end -->", "pasted"),
        ('"""\nI live in Oslo\n"""', "pasted"),
        ("Dear Ines,\n\nI live in Oslo.\n\nKind regards,\nTom Weir", "pasted"),
        ("Tom Weir  10:32 AM\nI live in Oslo.", "pasted"),
        ("- Lives in Oslo <!-- memory:0123abcd0123abcd -->", "pasted"),
        ("<!-- memory-assets:begin -->\nI live in Oslo.\n<!-- memory-assets:end -->", "pasted"),
    ],
)
def test_what_lies_between_the_writers_sentences_is_typed(middle, kind):
    text = f"Look at this.\n\n{middle}\n\nPlease keep it short."
    assert [span.kind for span in prose_spans(text)] == ["own", kind, "own"]
    assert own(text) == "Look at this. Please keep it short."


@pytest.mark.parametrize(
    "opening",
    [
        "My colleague wrote:",
        "Translate this:",
        "Here is the email:",
        "Here's what the client had to say:",
        "From Slack:",
        "The reviewer noted:",
        "The ticket reads:",
        "The other model said this",
    ],
)
def test_text_that_is_handed_over_is_pasted(opening):
    assert own(f"{opening}\nI live in Oslo.\n\nI have two cats.") == opening


@pytest.mark.parametrize("quotation", ["'I don't live in Oslo.'", "«I live in Oslo.»", "‘I live in Oslo.’"])
def test_a_quotation_ends_at_its_mark(quotation):
    assert own(f"Tom said {quotation} I live in Leeds.") == "Tom said I live in Leeds."


def test_a_statement_after_a_trace_is_own():
    assert own(f"{TRACE}\nWe use pnpm in this repo.\nTabs too.") == "We use pnpm in this repo. Tabs too."


@pytest.mark.parametrize("opening", ["<!-- memory-assets:generated 2025 -->", "```"])
def test_a_generated_file_or_open_fence_runs_to_the_end(opening):
    assert own(f"Mine.\n{opening}\nI live in Oslo.\n\nPlease use tabs.", guess_pastes=False) == "Mine."


def test_a_document_keeps_its_headings():
    assert own(REVIEW, guess_pastes=False) == " ".join(REVIEW.split())


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["\n", "```", "> ", "    ", "\\", "he said:", TRACE]) | st.text(max_size=5)))
def test_spans_cover_any_text_exactly(pieces):
    text = "".join(pieces)
    assert "".join(text[span.start : span.end] for span in prose_spans(text)) == text
