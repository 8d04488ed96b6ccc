"""Keeps the tables `candidates` and `evidence`, by folding anew each family that has changed. It runs no model."""

from collections import defaultdict

from memory_assets.config import ReviewSettings
from memory_assets.extraction.local.engine import PRECISION_AT_THRESHOLD
from memory_assets.models import digest
from memory_assets.review.conflicts import is_news
from memory_assets.review.families import Family, find_families
from memory_assets.review.folding import Group, fold
from memory_assets.review.known_rules import already_known
from memory_assets.review.lessons import queue_lessons
from memory_assets.review.policy import rule_on
from memory_assets.store import Row, Session, Store
from memory_assets.store.session import json_list
from memory_assets.store.sql_models import views_digest

_FROM_LEADER = (
    *("type", "text", "scope", "category", "confidence", "reasoning", "entities", "standalone", "expires", "origin"),
    *("run_id", "event_id", "quote", "source_type", "source_file", "source_context", "locator", "said_at"),
    "created_at",
)

_VERDICTS = "select *, hash(v) as fingerprint from stg_fold_verdicts v order by replaced_at is not null, seq"
_RESTATEMENTS = """
with texts as (
    select distinct md5_number_lower(text) as id, text
    from (select text from claims union all select text from decisions))
select a.text, b.text as other, hash(a.id, b.id) as fingerprint
from pairs p join texts a on a.id = p.wording join texts b on b.id = p.other
where p.verdict = 'same' and p.wording <> p.other
"""
_DELETE_OUTDATED = """
delete from candidates
where family in (select unnest($families::json::ubigint[])) or id in (select unnest($ids::json::text[]))
returning id
"""


def update_cards(store: Store) -> int:
    """Returns how many pending cards are new. It is one transaction, so no decision can come between."""
    settings, zone = store.settings.review, store.zone
    with store.write() as db:
        db.execute("create or replace temp table claims as from stg_claims")
        pairs = db.rows(_RESTATEMENTS)
        outline = db.rows("select id, text, identity, hash(c) as fingerprint from claims c")
        salt = int(digest(views_digest(), settings.model_dump_json(), str(PRECISION_AT_THRESHOLD)), 16)
        families = {family.fingerprint: family for family in find_families(outline, db.rows(_VERDICTS), pairs, salt)}
        stored = set(db.column("select distinct family from candidates where family is not null"))
        changed = [family for fingerprint, family in families.items() if fingerprint not in stored]
        claims = _claims_of(db, changed)
        db.execute("drop table claims")

        restatements = defaultdict(list)
        for pair in pairs:
            restatements[pair["text"]].append(pair["other"])
        groups = [
            (family, group)
            for family in changed
            for group in fold([claims[id_] for id_ in family.claim_ids], family.verdicts, restatements, zone)
        ]
        cards = {group.id: _card(group, settings) | {"family": family.fingerprint} for family, group in groups}
        known = already_known(store, cards)
        outdated = db.column(_DELETE_OUTDATED, families=json_list(stored - families.keys()), ids=json_list(cards))
        db.execute("delete from evidence where candidate_id not in (select id from candidates)")
        db.insert("candidates", (card | {"already_known": id_ in known} for id_, card in cards.items()))
        db.insert("evidence", (_evidence(group, claim) for _, group in groups for claim in group.claims))
        lessons = queue_lessons(db)
    return lessons + len({group.id for _, group in groups if not group.verdict} - set(outdated))


def _claims_of(db: Session, families: list[Family]) -> dict[str, Row]:
    ids = json_list(id_ for family in families for id_ in family.claim_ids)
    rows = db.rows("select * from claims where id in (select unnest($ids::json::text[]))", ids=ids)
    return {row["id"]: row for row in rows}


def _card(group: Group, settings: ReviewSettings) -> Row:
    verdict = group.verdict or {}
    leader = next((claim for claim in group.claims if claim["quote"] == verdict.get("quote")), group.claims[0])
    # An agent that repeats a memory back to us has not reinforced it.
    said = [claim for claim in group.claims if claim["role"] == "owner"] or [leader]
    ruling = rule_on(leader, settings, local_precision=PRECISION_AT_THRESHOLD)
    lasts = not leader["replaces"] and not leader["expires"] and leader["role"] != "other"
    return {name: leader[name] for name in _FROM_LEADER} | {
        "id": group.id,
        "claim_id": leader["id"],
        "rule": ruling.rule,
        "skips_review": ruling.approve,
        "replaces": sorted(leader["replaces"]),
        "may_replace": lasts and is_news(leader["text"], leader["written_at"]),
        "times_said": len({claim["event_id"] for claim in said}),
        "source_count": len({claim["source_id"] for claim in said}),
        "last_said_at": max(claim["said_at"] for claim in said),
        "written_at": max(filter(None, [verdict.get("overturned_at"), *(claim["written_at"] for claim in said)])),
    }


def _evidence(group: Group, claim: Row) -> Row:
    located = {name: claim[name] for name in ("event_id", "quote", "scope", "locator", "said_at")}
    return located | {"candidate_id": group.id, "claim_id": claim["id"]}
