"""The queue and the memories a screenful at a time, and what a bulk decision would touch."""

from collections import Counter
from typing import Literal

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE, Frozen
from memory_assets.review.candidates import Candidate, QueueFilter, list_candidates
from memory_assets.store import Session

BulkAction = Literal["approve", "reject"]


class QueuePage(Frozen):
    candidates: tuple[Candidate, ...]
    replaced: dict[str, str]
    """The wording of each memory that one of these candidates would replace, by id."""
    matching: int
    pending: int
    decided: int
    sources: dict[str, int]
    types: dict[str, int]
    scopes: dict[str, int]
    """Like `sources` and `types`: the pending candidates of each. It also lists scopes that have none."""


class MemoryPage(Frozen):
    memories: tuple[Candidate, ...]
    stale: dict[str, str]
    """Why each memory that is due for another look is so, by id. Those come first."""
    scopes: dict[str, int]


class Previewed(Frozen):
    id: str
    version: str
    text: str
    scope: str
    confidence: float


class BulkPreview(Frozen):
    candidates: tuple[Previewed, ...]
    left_out: int
    """Matching candidates that need a look of their own before they are approved."""


_NEEDS_A_LOOK = """(not standalone or already_known or len(replaces) > 0
    or len([entity for entity in entities if len(entity.readings) > 1]) > 0)"""

_OF_RUN = """
select * from memory_queue
where id in (
    select v.candidate_id from evidence v join facets f on f.id = v.claim_id join analysis_runs r on r.id = f.run_id
    where r.dagster_run_id = $run)
order by status <> 'pending', score desc, id
"""


def queue_page(db: Session, where: QueueFilter, limit: int, offset: int) -> QueuePage:
    return _around(db, list_candidates(db, where, limit, offset), where)


def run_page(db: Session, dagster_run_id: str, limit: int, offset: int) -> QueuePage:
    """The candidates, decided ones included, with evidence that one Dagster run extracted."""
    rows = db.rows(_OF_RUN, run=dagster_run_id)
    shown = [Candidate(**row) for row in rows[offset : offset + limit]]
    return _around(db, shown, QueueFilter()).model_copy(update={"matching": len(rows)})


def card_page(db: Session, candidate: Candidate) -> QueuePage:
    return _around(db, [candidate], QueueFilter())


def memory_page(db: Session, scope: str | None, limit: int, offset: int) -> MemoryPage:
    stale = db.pairs("select id, reason from stale_memories")
    rows = db.rows(
        """select * from memory_queue where id in (select id from memories) and scope = coalesce($scope, scope)
           order by id in (select unnest($stale::text[])) desc, scope <> 'user', scope, reviewed_at desc, id
           limit $limit offset $offset""",
        scope=scope,
        stale=list(stale),
        limit=limit,
        offset=offset,
    )
    counts = db.pairs("select scope, count(*) from memories group by scope")
    return MemoryPage(memories=tuple(Candidate(**row) for row in rows), stale=stale, scopes=_every_scope(db, counts))


def preview(db: Session, action: BulkAction, where: QueueFilter) -> BulkPreview:
    condition, values = where.model_copy(update={"status": "pending"}).condition()
    rows = db.rows(
        f"""select id, version, memory_text as text, scope, confidence, {_NEEDS_A_LOOK} as needs_a_look
            from memory_queue where {condition} order by score desc, id""",
        **values,
    )
    touched = tuple(Previewed(**row) for row in rows if action == "reject" or not row["needs_a_look"])
    return BulkPreview(candidates=touched, left_out=len(rows) - len(touched))


def _around(db: Session, shown: list[Candidate], where: QueueFilter) -> QueuePage:
    condition, values = where.condition()
    groups = db.rows(
        f"""select source_type, type, scope, count(*) as total, count(*) filter (status = 'pending') as pending,
                count(*) filter ({condition}) as matching
            from memory_queue group by all""",
        **values,
    )

    def pending_by(column: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for group in groups:
            counts[group[column]] += group["pending"]
        return counts

    old_ids = [old for candidate in shown for old in candidate.replaces]
    wordings = "select candidate_id, text from stg_verdicts where candidate_id in $ids"
    return QueuePage(
        candidates=tuple(shown),
        replaced=db.pairs(wordings, ids=old_ids) if old_ids else {},
        matching=sum(group["matching"] for group in groups),
        pending=sum(group["pending"] for group in groups),
        decided=sum(group["total"] - group["pending"] for group in groups),
        sources=dict(sorted((+pending_by("source_type")).items())),
        types=dict(sorted((+pending_by("type")).items())),
        scopes=_every_scope(db, pending_by("scope")),
    )


def _every_scope(db: Session, counts: dict[str, int]) -> dict[str, int]:
    workspaces = db.column("select 'workspace:' || name from workspaces where merged_into is null")
    return {scope: counts.get(scope, 0) for scope in (USER_SCOPE, PRIVATE_SCOPE, *sorted({*workspaces, *counts}))}
