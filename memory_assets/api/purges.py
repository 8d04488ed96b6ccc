"""A purge from its preview to the run that fills the caches again."""

from memory_assets.api import syncs
from memory_assets.models import Frozen
from memory_assets.store import Session, Store, registry
from memory_assets.sync.changes import notice_changes
from memory_assets.sync.plan import Limits
from memory_assets.upkeep import purge
from memory_assets.upkeep.purge_plan import STORED_COMMANDS, STORED_EVENTS, PurgePlan, plan_purge

OUT_OF_REACH = (
    "the source files themselves",
    "backups and exports kept outside the home",
    "what a model provider, an agent or Mem0's history has already received",
)


class Purge(Frozen):
    """What a purge erases, or would."""

    events: int
    commands: int = 0
    files: dict[str, int]
    """The source files that those events came from, with the count of each."""
    memories: tuple[str, ...]
    decisions: int
    hidden_files: tuple[str, ...]
    """Source files whose name matches, which are never read again."""
    erased: bool
    out_of_reach: tuple[str, ...] = OUT_OF_REACH


def run_purge(store: Store, matching: str | None, event: str | None, source: str | None, *, erase: bool) -> Purge:
    def plan(db: Session) -> PurgePlan:
        source_id = None if source is None else registry.find_source(db, source, removed_too=True).id
        return plan_purge(db, matching, event, source_id)

    if not erase:
        with store.read() as db:
            return _describe(db, plan(db), erased=False)
    with store.stages_paused():
        notice_changes(store)  # Hand edits become events first, so that they are either kept or erased.
        with store.write() as db:
            planned = plan(db)
            done = _describe(db, planned, erased=bool(planned))
            if not planned:
                return done
            purge.erase(db, planned)
        purge.finish(store)
        syncs.run(store, Limits(without=["source_files", "embeddings"]), may_approve=False)
    return done


def _describe(db: Session, plan: PurgePlan, *, erased: bool) -> Purge:
    chosen = "in (select unnest($ids::text[]))"
    commands = db.value(f"select count(distinct id) from {STORED_COMMANDS} where id {chosen}", ids=plan.event_ids)
    stored = f"(select id, path from {STORED_EVENTS} union all select id, path from {STORED_COMMANDS})"
    return Purge(
        events=len(plan.event_ids) - commands,
        commands=commands,
        files=db.pairs(
            f"select path, count(*) from {stored} where id {chosen} group by 1 order by 2 desc, 1",
            ids=plan.event_ids,
        ),
        memories=tuple(db.column(f"select text from memories where id {chosen} order by 1", ids=plan.candidate_ids)),
        decisions=db.value(f"select count(*) from decisions where candidate_id {chosen}", ids=plan.candidate_ids),
        hidden_files=tuple(plan.hidden_files),
        erased=erased,
    )
