"""The chain from a memory back to the owner's words."""

from datetime import datetime

from memory_assets.models import Frozen
from memory_assets.review.candidates import Candidate, find_candidates
from memory_assets.review.decisions import Decision
from memory_assets.store import Session
from memory_assets.store.locator import QUOTE_LOCATOR


class Step(Decision):
    kind: str
    """As in the audit trail."""


class Evidence(Frozen):
    event_id: str
    quote: str
    locator: str
    said_at: datetime
    scope: str
    source: str
    thread_id: str
    author: str
    role: str
    context: str
    """The quote with the words round it."""
    edited_away: bool
    """Its source no longer holds it. The locator then names only the file, and `context` is as it was."""


class Extraction(Frozen):
    facet_id: str
    run_id: str
    prompt: str
    model: str
    dagster_run_id: str | None


class Relationship(Frozen):
    subject: str
    type: str
    object: str
    confidence: float


class Provenance(Frozen):
    candidate: Candidate
    decisions: tuple[Step, ...]
    extraction: Extraction | None
    evidence: tuple[Evidence, ...]
    relationships: tuple[Relationship, ...]
    parts: tuple[Candidate, ...]
    """The memories that this one replaces, or was made from."""
    stale: bool
    """Its evidence has since been edited away."""


_EVIDENCE = f"""
with cited as (
    select event_id, quote, scope, locator, said_at, 0 as fallback from evidence where candidate_id = $id
    union all
    select event_id, quote, proposed_scope, null, said_at, 1 from decisions
    where candidate_id = $id and quote not in (select quote from evidence where candidate_id = $id)
)
select distinct on (c.event_id, c.quote)
    c.event_id, c.quote, c.scope, c.said_at, e.source, e.thread_id, e.author, e.role,
    e.text[greatest(instr(e.text, c.quote) - 240, 1):instr(e.text, c.quote) + length(c.quote) + 239] as context,
    e.source_id is not null and not e.is_current as edited_away,
    if(edited_away, e.path, coalesce(if(e.id = c.event_id, c.locator, null), {QUOTE_LOCATOR})) as locator
from cited c
join locations cited_at on cited_at.event_id = c.event_id
join events e on e.identity = cited_at.identity and (e.id = c.event_id or (e.is_current and contains(e.text, c.quote)))
order by c.said_at, c.event_id, c.fallback, e.is_current desc
"""

_COMMANDS = """
select distinct on (v.event_id, v.quote)
    v.event_id, v.quote, v.scope, v.said_at, c.source, c.thread_id, c.author, c.role, c.locator, false as edited_away,
    c.text[greatest(instr(c.text, v.quote) - 240, 1):instr(c.text, v.quote) + length(v.quote) + 239] as context
from (select event_id, quote, scope, said_at from evidence where candidate_id = $id
      union select event_id, quote, proposed_scope, said_at from decisions where candidate_id = $id) v
join stg_cited c on c.id = v.event_id and c.is_command
order by v.said_at, v.event_id, v.quote, v.scope
"""

_STEPS = "select * from stg_steps where candidate_id = $id order by decided_at, seq"

_RELATIONSHIPS = """
select a.memory_entry as subject, r.type, b.memory_entry as object, max(r.confidence) as confidence
from relationships r
join facets a on a.id = r.from_facet_id
join facets b on b.id = r.to_facet_id
where exists (select 1 from evidence v where v.candidate_id = $id and v.claim_id in (a.id, b.id))
group by all order by all
"""


def trace(db: Session, id_: str) -> Provenance:
    (candidate,) = find_candidates(db, [id_])
    decisions = [Step(**row) for row in db.rows(_STEPS, id=candidate.id)]
    run = db.row(
        "select id as run_id, prompt, model, dagster_run_id from analysis_runs where id = $id",
        id=candidate.run_id,
    )
    part_ids = [*candidate.replaces, *(part for decision in decisions for part in decision.replaces)]
    parts = db.rows("select * from memory_queue where id in (select unnest($ids::text[])) order by id", ids=part_ids)
    return Provenance(
        candidate=candidate,
        decisions=tuple(decisions),
        extraction=Extraction(facet_id=candidate.claim_id or "", **run) if run else None,
        evidence=tuple(Evidence(**row) for sql in (_COMMANDS, _EVIDENCE) for row in db.rows(sql, id=candidate.id)),
        relationships=tuple(Relationship(**row) for row in db.rows(_RELATIONSHIPS, id=candidate.id)),
        parts=tuple(Candidate(**row) for row in parts),
        stale=bool(db.value("select count(*) from stale_memories where id = $id", id=candidate.id)),
    )
