"""`memory_queue`: merge claims into candidates and apply the policy."""

from collections import Counter

from memory_assets.extraction.local import PRECISION_AT_THRESHOLD
from memory_assets.models import normalise
from memory_assets.reports import Report
from memory_assets.review.conflicts import find_replacements
from memory_assets.review.decisions import approve_by_policy
from memory_assets.review.folding import Group, fold
from memory_assets.review.known_rules import already_known
from memory_assets.review.lessons import queue_lessons
from memory_assets.review.policy import Ruling, rule_on
from memory_assets.review.similarity import neighbours
from memory_assets.review.standings import refresh_standings
from memory_assets.store import Row, Store

_FROM_LEADER = (
    *("type", "text", "scope", "category", "confidence", "reasoning", "entities", "standalone", "expires", "origin"),
    *("run_id", "event_id", "quote", "source_type", "source_file", "source_context", "locator", "said_at"),
    "created_at",
)

_VERDICTS = """
select v.*, l.identity, w.wordings,
    v.replaced_by in (select candidate_id from decisions where origin = 'synthesis') as merged
from stg_verdicts v
join (select candidate_id, list(text) || list(proposed_text) as wordings from stg_live_decisions group by 1) w
    using (candidate_id)
left join locations l on l.event_id = v.event_id
order by v.replaced_by is not null, v.seq
"""


def refresh_queue(store: Store, *, may_approve: bool = True) -> Report:
    with store.lock("queue"):
        with store.read() as db:
            claims = db.rows("select * from stg_claims")
            verdicts = db.rows(_VERDICTS)
            memories = db.rows("select * from memories order by id")
            before = set(db.column("select id from memory_queue"))
        texts = [claim["text"] for claim in claims] + [text for verdict in verdicts for text in verdict["wordings"]]
        near = neighbours(store, texts)
        groups = [group for group in fold(claims, verdicts, near) if group.claims]
        leaders = {group.id: group.claims[0] for group in groups if not group.verdict}

        replacements = find_replacements(store, leaders, memories, near)
        replacements |= {group.id: group.claims[0]["replaces"] for group in groups if group.claims[0]["replaces"]}
        known = already_known(store, leaders)
        rejected = {normalise(text) for v in verdicts if v["status"] == "rejected" for text in v["wordings"]}
        settings = store.settings.review
        rulings = {
            id_: rule_on(
                claim,
                settings,
                local_precision=PRECISION_AT_THRESHOLD,
                replaces=bool(replacements.get(id_)),
                corrects_rejected=not rejected.isdisjoint(map(normalise, (claim["text"], *near[claim["text"]]))),
            )
            for id_, claim in leaders.items()
        }

        with store.write() as db:
            db.execute("delete from candidates; delete from evidence")
            db.insert(
                "candidates",
                (
                    _candidate(group, rulings.get(group.id, Ruling("")), replacements.get(group.id, []))
                    | {"already_known": group.id in known}
                    for group in groups
                ),
            )
            db.insert("evidence", (_evidence(group, claim) for group in groups for claim in group.claims))
            queue_lessons(db)
            approvals = {id_: ruling.rule for id_, ruling in rulings.items() if ruling.approve and id_ not in known}
            approved = approve_by_policy(db, approvals) if may_approve else 0
            pending = db.value("select count(*) from memory_queue where status = 'pending'")
        refresh_standings(store)
    return Report(counts=Counter(proposed=len(leaders.keys() - before), auto_approved=approved, pending=pending))


def _candidate(group: Group, ruling: Ruling, replaces: list[str]) -> Row:
    quote = group.verdict and group.verdict["quote"]
    leader = next((claim for claim in group.claims if claim["quote"] == quote), group.claims[0])
    # An agent that repeats a memory back to us has not reinforced it.
    said = [claim for claim in group.claims if claim["role"] == "owner"] or [leader]
    return {name: leader[name] for name in _FROM_LEADER} | {
        "id": group.id,
        "claim_id": leader["id"],
        "rule": ruling.rule,
        "replaces": sorted(replaces),
        "times_said": len({claim["event_id"] for claim in said}),
        "source_count": len({claim["source_id"] for claim in said}),
        "last_said_at": max(claim["said_at"] for claim in said),
    }


def _evidence(group: Group, claim: Row) -> Row:
    located = {name: claim[name] for name in ("event_id", "quote", "scope", "locator", "said_at")}
    return located | {"candidate_id": group.id, "claim_id": claim["id"]}
