"""What to do where two homes decided on one claim, each unaware of the other."""

from collections import defaultdict
from collections.abc import Iterator

from memory_assets.models import digest
from memory_assets.review.folding import Restatements
from memory_assets.store import Row


def reconcile(ours: list[Row], theirs: list[Row], restatements: Restatements) -> Iterator[Row]:
    """Decisions that reopen a disagreement, or join a memory that each home approved under an id of its own.

    Their ids come from the two decisions, so both homes make the same ones.
    """
    for pair in _on_one_claim(_news(ours, theirs), _news(theirs, ours), restatements):
        first, second = sorted(pair, key=lambda decision: (not _stance(decision), decision["id"]))
        id_ = digest(first["id"], second["id"])
        row: Row = first | {"id": id_, "batch_id": id_, "actor": "import", "link_id": first["id"], "replaces": []}
        same_id = first["candidate_id"] == second["candidate_id"]
        if not _stance(first) or (same_id and _stance(first) == _stance(second)):
            continue
        if same_id or not _stance(second):
            yield row | {"action": "reopen", "rule": "two homes decided differently"}
        elif first["scope"] == second["scope"] and all(each["text"] == each["proposed_text"] for each in pair):
            yield row | {"action": "approve", "rule": "approved in both homes", "replaces": [second["candidate_id"]]}


def _on_one_claim(here: dict[str, Row], there: dict[str, Row], restatements: Restatements) -> Iterator[tuple[Row, Row]]:
    by_text = defaultdict(list)
    for row in here.values():
        by_text[row["proposed_text"], row["proposed_scope"]].append(row)
    for id_, other in there.items():
        text = other["proposed_text"]
        alike = [text, *restatements[text]]
        rivals = [here[id_]] if id_ in here else [r for close in alike for r in by_text[close, other["proposed_scope"]]]
        yield from ((row, other) for row in rivals)


def _news(decisions: list[Row], known: list[Row]) -> dict[str, Row]:
    """Each candidate's latest live decision, where the other home has not seen it."""
    undone = {row["link_id"] for row in decisions if row["action"] == "undo"}
    latest = {row["candidate_id"]: row for row in decisions if row["action"] != "undo" and row["id"] not in undone}
    seen = {row["id"] for row in known}
    return {
        id_: row for id_, row in latest.items() if row["id"] not in seen and row["action"] not in ("reopen", "same")
    }


def _stance(decision: Row) -> tuple[str, ...]:
    return (decision["text"], decision["scope"]) if decision["action"] in ("approve", "correct") else ()
