-- The row of `memory_queue` for the card `$id`, provided that no decision bears on it. Most cards are like that when
-- they are decided, and this takes a third of the view's time.
select
    c.*,
    c.text as memory_text,
    'pending' as status,
    null as correction,
    null as reviewed_at,
    null as replaced_by,
    null as decision_id,
    c.is_worth_asking as offered,
    case when c.origin in ('repeated', 'observed') then c.origin else 'said' end as evidence,
    round(c.saving - case when c.is_worth_asking then 0 else 3 end, 4) as score,
    md5(concat_ws('|', c.text, c.scope, 'pending', '[]', '[]'))[:16] as version
from {{ ref('stg_ranking') }} as c
where c.id = $id and len(c.replaces) = 0
    and $id not in (select candidate_id from {{ ref('decisions') }})
    and md5_number_lower(c.text) not in (
        select other from {{ ref('pairs') }} where wording in (select md5_number_lower(text) from {{ ref('decisions') }}))
