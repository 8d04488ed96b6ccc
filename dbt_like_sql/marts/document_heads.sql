-- The current version of each note and skill.
select document as path, event_id, source_id
from {{ ref('locations') }}
where document is not null and is_head
