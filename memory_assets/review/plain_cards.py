"""The usual step, without the view `memory_queue`, whose planning alone takes longer than storing a decision.

A card is plain when it has never been decided on, is close to no memory, and bears on no other card. The view adds
nothing to such a card that its decision keeps, and `consequences` has nothing to do afterwards.
"""

from memory_assets.review.decisions import Action, Outcome, append
from memory_assets.store import Session

_PLAIN = """
with card as (
    select c.* replace (coalesce(a.text, c.text) as text, coalesce(a.confidence, c.confidence) as confidence)
    from candidates c left join appraisals a on a.candidate_id = c.id
    where c.id = $id and c.expires is null and len(c.replaces) = 0)
select
    id as candidate_id, text, text as proposed_text, scope, scope as proposed_scope, type, category, confidence, origin,
    claim_id, run_id, event_id, quote, source_type, source_file, said_at,
    md5(concat_ws('|', text, scope, 'pending', '[]', '[]'))[:16] as version
from card
where not exists (
    select 1 from decisions where candidate_id = $id
    union all
    select 1 from candidates where family = (select family from card) and id <> $id
    union all
    select 1 from pairs join decisions d on md5_number_lower(d.text) = other and d.action in ('approve', 'correct')
    where wording = (select md5_number_lower(text) from card))
"""


def decide_if_plain(db: Session, action: Action, id_: str, scope: str | None, version: str | None) -> Outcome | None:
    """None, with nothing stored, unless this is the whole id of a plain card that is still as it was seen."""
    card = db.row(_PLAIN, id=id_) if action in ("approve", "dismiss", "reject") and id_.isascii() else None
    if not card or version not in (card.pop("version"), None):
        return None
    step = {"actor": "owner", "action": action, "scope": scope or card["scope"], "replaces": ()}
    return append(db, [card | step | {"rule": None, "link_id": None}], withdrew=False)
