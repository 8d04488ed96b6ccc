-- One day across all channels, in the order that things happened.
select
    md5(string_agg(id, '' order by ts, seq))[:16] as id,
    day,
    list(id order by ts, seq) as event_ids,
    list_sort(list(distinct channel)) as channels
from {{ ref('events') }}
where day between list_min($days) and list_max($days) and day in (select unnest($days))
    and is_current and source_id is not null and channel <> 'skill'
group by day
