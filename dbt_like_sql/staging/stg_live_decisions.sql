-- Decisions that have not been undone.
select d.* replace (coalesce(s.merged_scope, d.scope) as scope)
from {{ ref('decisions') }} as d
left join {{ ref('stg_scopes') }} as s on s.scope = d.scope
where d.action <> 'undo'
    and not exists (select 1 from {{ ref('decisions') }} as u where u.action = 'undo' and u.link_id = d.id)
