-- A command is stored once, however many forks repeat it and however often its file is read.
select id, any_value(day) as day
from {{ ref('command_log') }}
where day between list_min($days) and list_max($days) and day in (select unnest($days))
group by id
having count(*) > 1
