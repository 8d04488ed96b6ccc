import pytest

from memory_assets.config import ReviewSettings
from memory_assets.review.policy import rule_on

CLAIM = {
    "confidence": 0.96, "origin": "conversation", "role": "owner", "entities": [], "is_local": False,
    "standalone": True, "one_prompt": False, "quote": "I like short answers.", "text": "I like short answers.",
}  # fmt: skip


def approves(settings=None, local_precision=0.8, **claim):
    return rule_on(CLAIM | claim, settings or ReviewSettings(), local_precision=local_precision).approve


@pytest.mark.parametrize(
    "case",
    [
        {},
        {"confidence": 0.95},
        {"confidence": 0.9, "quote": "From now on, keep answers short."},
        {"is_local": True, "local_precision": 0.95},
        {"entities": [{"kind": "concept"}]},
        {"confidence": 0.8, "settings": ReviewSettings(approve_conversation_at=0.8)},
    ],
)
def test_approved(case):
    assert approves(**case)


@pytest.mark.parametrize(
    "case",
    [
        *({"origin": origin} for origin in ("vault", "bootstrap", "api", "agent", "synthesis", "edit")),
        *({"entities": [{"kind": kind}]} for kind in ("person", "place", "organisation")),
        {"text": "My brother Tom is a nurse."},
        {"confidence": 0.94},
        {"confidence": 0.89, "quote": "Remember that I like short answers."},
        {"confidence": 0.69, "settings": ReviewSettings(approve_conversation_at=0.5)},
        {"is_local": True},
        {"role": "assistant"},
        {"standalone": False},
        {"one_prompt": True},
        {"settings": ReviewSettings(auto_approve=False)},
    ],
)
def test_queued(case):
    assert not approves(**case)
