-- Decisions that have not been undone.
select d.* replace (coalesce(s.merged_scope, d.scope) as scope)
from {{ ref('decisions') }} as d
left join {{ ref('stg_scopes') }} as s on s.scope = d.scope
anti join {{ ref('decisions') }} as u on u.action = 'undo' and u.link_id = d.id
where d.action <> 'undo'
