-- The scopes of merged workspaces, and the scope that each now stands for. A home folder is merged into none.
select distinct 'workspace:' || name as scope, coalesce('workspace:' || nullif(merged_into, ''), 'user') as merged_scope
from {{ ref('workspaces') }}
where merged_into is not null
