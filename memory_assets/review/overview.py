"""The queue and the memories a screenful at a time, and what a bulk decision would touch."""

from collections import Counter
from typing import Literal

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE, Frozen
from memory_assets.review.candidates import Candidate, QueueFilter
from memory_assets.store import Row, Session

BulkAction = Literal["approve", "reject", "dismiss"]


class QueuePage(Frozen):
    candidates: tuple[Candidate, ...]
    replaced: dict[str, str]
    """The wording of each memory that one of these candidates would replace or is close to, by id."""
    matching: int
    backlog: int
    """How many that are not offered match the other filters."""
    pending: int
    decided: int
    sources: dict[str, int]
    types: dict[str, int]
    scopes: dict[str, int]
    """Like `sources` and `types`: the pending candidates of each, within the other filters. It lists all scopes."""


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


_FACETS = ("source", "type", "scope")
_NEEDS_A_LOOK = """(not standalone or not offered or len(replaces || outdated_by) > 0
    or len([entity for entity in entities if len(entity.readings) > 1]) > 0)"""

_OF_RUN = """
select id from memory_queue
where id in (
    select v.candidate_id from evidence v join facets f on f.id = v.claim_id join analysis_runs r on r.id = f.run_id
    where r.dagster_run_id = $run)
order by status <> 'pending', score desc, id
"""


def queue_page(db: Session, where: QueueFilter, limit: int, offset: int) -> QueuePage:
    """One narrow pass counts and ranks the whole queue, so that only the cards that are shown are read in full."""
    groups = _groups(db, where, offset + limit)
    ranks = sorted(rank for group in groups for rank in group["best"] or ())
    return _page(db, groups, where, [id_ for _, id_ in ranks[offset : offset + limit]])


def run_page(db: Session, dagster_run_id: str, limit: int, offset: int) -> QueuePage:
    """The candidates, decided ones included, with evidence that one Dagster run extracted."""
    ids = db.column(_OF_RUN, run=dagster_run_id)
    return page_of(db, ids[offset : offset + limit]).model_copy(update={"matching": len(ids)})


def page_of(db: Session, ids: list[str]) -> QueuePage:
    return _page(db, _groups(db, QueueFilter(), 1), QueueFilter(), ids)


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
    touched = tuple(Previewed(**row) for row in rows if action != "approve" or not row["needs_a_look"])
    return BulkPreview(candidates=touched, left_out=len(rows) - len(touched))


def _groups(db: Session, where: QueueFilter, best: int) -> list[Row]:
    """Counts by source, type and scope, each with the ranks of its best matching candidates."""
    condition, values = where.condition()
    otherwise, _ = where.model_copy(update=dict.fromkeys(("status", *_FACETS))).condition()
    wherever, _ = where.model_copy(update={"offered": None}).condition()
    return db.rows(
        f"""select source_type as source, type, scope, count(*) as total,
                count(*) filter (status = 'pending') as pending,
                count(*) filter (status = 'pending' and {otherwise}) as otherwise_matching,
                count(*) filter (status = 'pending' and not offered and {wherever}) as backlog,
                count(*) filter ({condition}) as matching, min((-score, id), $best) filter ({condition}) as best
            from memory_queue group by all""",
        best=best,
        **values,
    )


def _page(db: Session, groups: list[Row], where: QueueFilter, ids: list[str]) -> QueuePage:
    rows = db.rows("select * from memory_queue where id in $ids", ids=ids) if ids else []
    shown = sorted((Candidate(**row) for row in rows), key=lambda candidate: ids.index(candidate.id))

    def pending_by(column: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for group in groups:
            is_within = all(getattr(where, other) in (None, group[other]) for other in _FACETS if other != column)
            counts[group[column]] += group["otherwise_matching"] * is_within
        return counts

    old_ids = [old for candidate in shown for old in candidate.replaces + candidate.related]
    wordings = "select candidate_id, text from stg_verdicts where candidate_id in $ids"
    return QueuePage(
        candidates=tuple(shown),
        replaced=db.pairs(wordings, ids=old_ids) if old_ids else {},
        matching=sum(group["matching"] for group in groups),
        backlog=sum(group["backlog"] for group in groups),
        pending=sum(group["pending"] for group in groups),
        decided=sum(group["total"] - group["pending"] for group in groups),
        sources=dict(sorted((+pending_by("source")).items())),
        types=dict(sorted((+pending_by("type")).items())),
        scopes=_every_scope(db, pending_by("scope")),
    )


def _every_scope(db: Session, counts: dict[str, int]) -> dict[str, int]:
    workspaces = db.column("select 'workspace:' || name from workspaces where merged_into is null")
    return {scope: counts.get(scope, 0) for scope in (USER_SCOPE, PRIVATE_SCOPE, *sorted({*workspaces, *counts}))}
