-- No event that has been read is still waiting for its day to be materialized.
select format(
    '{} events of {} to {} are read but not loaded. Materialize those days, after reloading the definitions if they '
    || 'are not shown, or run `memory sync`.', count(*), min(day), max(day)
) as id
from {{ ref('inbox') }}
having count(*) > 0
