"""The best checkpoint of each session, best first."""

from collections.abc import Sequence
from typing import NamedTuple

from memory_assets.checkpoints.brief import write_brief
from memory_assets.checkpoints.drift import WorkingTree
from memory_assets.checkpoints.relevance import Relevant, relevant_turns
from memory_assets.checkpoints.results import Checkpoint, CheckpointFile
from memory_assets.checkpoints.scores import assess
from memory_assets.errors import InvalidInputError
from memory_assets.search import Audience
from memory_assets.search.masks import Mask, mask_for, readable_sources
from memory_assets.search.terms import one_line, patterns
from memory_assets.search.words import printable
from memory_assets.store import Row, Session, Store

MAX_RESULTS = 100
SPARE_SESSIONS = 25
"""Beyond those asked for, since freshness can lift a session that is less relevant."""
FORK_ADVANTAGE = 2
"""A fork keeps the whole context and a brief does not, so an earlier turn must beat the last by this factor."""


class _Choice(NamedTuple):
    checkpoint: Checkpoint
    row: Row
    files: tuple[CheckpointFile, ...]


def find_checkpoints(
    store: Store, query: str, k: int, files: Sequence[str], workspace: str | None, audience: Audience
) -> list[Checkpoint]:
    terms, paths = patterns(query), [printable(path) for path in files if path.strip()]
    if not terms and not paths:
        raise InvalidInputError("The query has no words.", "Describe the task, or name its files.")
    if not 1 <= k <= MAX_RESULTS:
        raise InvalidInputError(f"{k} checkpoints cannot be listed.", f"Ask for 1 to {MAX_RESULTS}.")
    with store.read() as db:
        sessions = relevant_turns(db, terms, paths, workspace, k + SPARE_SESSIONS)
    # Git may be slow, so it runs between visits, where it holds up no sync.
    choices = [_choose(store, turns) for turns in sessions]
    choices.sort(key=lambda choice: (choice.checkpoint.score, choice.row["ts"], choice.row["event_id"]), reverse=True)
    with store.read() as db:
        mask, readable = mask_for(db, audience), readable_sources(db, audience)
        return [
            _described(db, choice, mask, audience) if _may_read(db, choice.row, readable) else choice.checkpoint
            for choice in choices[:k]
        ]


def _choose(store: Store, turns: Sequence[Relevant]) -> _Choice:
    tree, stale_below = WorkingTree([turn.row for turn in turns]), store.settings.checkpoints.stale_below
    compared = ((turn, tree.compare(turn.row)) for turn in turns)
    return max(
        (_Choice(assess(turn, files, stale_below, store.zone), turn.row, files) for turn, files in compared),
        key=lambda c: (c.checkpoint.score * (FORK_ADVANTAGE if c.checkpoint.fork_command else 1), c.row["turn"]),
    )


def _may_read(db: Session, row: Row, readable: list[str]) -> bool:
    """Two sources of one kind can each hold a part of a session."""
    return not db.value(
        """select count(*) from events
           where source = $source and thread_id = $session and not list_contains($readable::text[], source_id)""",
        source=row["source"],
        session=row["session_id"],
        readable=readable,
    )


def _described(db: Session, choice: _Choice, mask: Mask, audience: Audience) -> Checkpoint:
    row = choice.row
    checkpoint = choice.checkpoint.model_copy(
        update={name: row[name] for name in ("workspace", "cwd", "branch", "locator")}
        | {
            "title": row["title"] and one_line(mask(row["title"]), 120),
            "goal": one_line(mask(row["goal"]), 300),
            "summary": row["summary"] if audience == "owner" else None,
            "files": choice.files,
            "drifted": tuple(file.path for file in choice.files if file.state in ("changed", "deleted")),
        }
    )
    return checkpoint.model_copy(update={"brief": write_brief(db, checkpoint, row, mask)})
