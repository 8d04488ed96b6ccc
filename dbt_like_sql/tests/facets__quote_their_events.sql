-- Each facet's quote stands, word for word, in the event that it cites.
with quotes as (
    select event_id, list({'id': id, 'day': day, 'quote': quote}) as facets
    from {{ ref('facets') }}
    where day between list_min($days) and list_max($days) and day in (select unnest($days))
    group by event_id
)

select f.id, f.day
from (
    select unnest(list_filter(q.facets, lambda f: f.quote = '' or not coalesce(contains(e.text, f.quote), false))) as f
    from quotes as q
    left join {{ ref('event_log') }} as e on e.id = q.event_id
)
