-- Where the quote of each facet and proposal stands in its event: its line, and 240 characters on either side.
-- One that is not there has no row. Each text is cut into pieces once, because slicing a long note for every one of
-- its claims takes memory and time that grow with their product.
with quotes as materialized (
    select id, event_id, quote, quote_start as position from {{ ref('facets') }} where type <> 'entity'
    union all
    select p.id, p.event_id, p.quote, instr(e.text, p.quote) - 1
    from {{ ref('proposals') }} as p
    join {{ ref('event_log') }} as e on e.id = p.event_id
),

cut as (
    select id, case when strlen(text) <= 250 then [text] else regexp_extract_all(text, '(?s).{1,250}') end as pieces
    from {{ ref('event_log') }}
    where id in (select event_id from quotes)
),

pieces as (
    select
        *,
        sum(strlen(piece) - strlen(replace(piece, chr(10), '')))
            over (partition by event_id order by number rows between unbounded preceding and 1 preceding) as lines_before
    from (select id as event_id, unnest(pieces) as piece, unnest(range(len(pieces))) as number from cut)
),

surrounded as (
    select
        q.id, q.event_id, q.quote,
        q.position - 250 * min(p.number) as position,
        min(coalesce(p.lines_before, 0)) as lines_before,
        array_to_string(list_transform(list_sort(list((p.number, p.piece))), lambda pair: pair[2]), '') as text
    from (
        select *, unnest(range(greatest(position - 240, 0) // 250, (position + length(quote) + 240) // 250 + 1)) as number
        from quotes
    ) as q
    join pieces as p using (event_id, number)
    group by q.id, q.event_id, q.quote, q.position
)

select
    id,
    event_id,
    text[greatest(position - 239, 1):position + length(quote) + 240] as context,
    lines_before + len(string_split(text[:position], chr(10))) as line
from surrounded
where contains(text, quote)
