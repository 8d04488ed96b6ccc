-- No candidate is in the queue twice.
select id from {{ ref('memory_queue') }} group by id having count(*) > 1
