-- Today in the home's time zone. `current_date` would be UTC's.
select timezone(coalesce(max(value), 'UTC'), now())::date as day from {{ ref('meta') }} where key = 'time_zone'
