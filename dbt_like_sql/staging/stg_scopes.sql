-- The scopes of merged workspaces, and the scope that each now stands for.
select 'workspace:' || name as scope, 'workspace:' || merged_into as merged_scope
from {{ ref('workspaces') }}
where merged_into is not null
