-- Memories that are offered for another look, and why. They stay published until the owner decides otherwise.
with reasons as (
    select
        m.id,
        m.reinforced_at,
        case
            -- Evidence that was typed, or imported from another home, has no file here to be edited in.
            when l.source_id is not null
                and not exists (select 1 from {{ ref('evidence') }} as v where v.candidate_id = m.id)
                and not exists (
                    select 1 from {{ ref('events') }} as e
                    where e.identity = l.identity and (
                        (e.is_current and contains(e.text, m.quote))
                        -- The owner has confirmed it since the words went.
                        or (e.seq > l.seq and e.seen_at < m.confirmed_at and not contains(e.text, m.quote))
                    )
                )
                then 'evidence edited away'
            when m.expires is null and (select day from {{ ref('stg_today') }}) - m.reinforced_at::date > coalesce(
                (select value::integer from {{ ref('meta') }} where key = 'revisit_after_days'), 365
            ) then 'not reinforced'
        end as reason
    from {{ ref('reinforced_memories') }} as m
    left join {{ ref('locations') }} as l on l.event_id = m.event_id
)

select id, reason, reinforced_at from reasons where reason is not null
