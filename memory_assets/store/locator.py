"""Where a quote stands, as SQL."""

QUOTE_LOCATOR = """case when e.document is null then e.locator
    else e.path || ':' || len(string_split(e.text[:instr(e.text, c.quote)], chr(10))) end"""
"""For `c.quote` in the event `e`: a message's own locator, or a document's path with the line of the quote."""

QUOTE_LINES = """
    select q.event_id, q.quote, l.number as line
    from (
        select c.event_id, c.quote, greatest(instr(e.text, c.quote), 1) as position
        from (select distinct event_id, quote from claims) as c join event_log as e on e.id = c.event_id
    ) as q
    asof join (
        select id, number, sum(size + 1) over (partition by id order by number) - size as start
        from (
            select id, unnest(sizes) as size, unnest(range(1, len(sizes) + 1)) as number
            from (
                select id, list_transform(string_split(text, chr(10)), lambda line: length(line)) as sizes from events
                where document is not null and id in (select event_id from claims)
            )
        )
    ) as l on l.id = q.event_id and l.start <= q.position
"""
"""The line of each document's quote in a relation `claims`, for many at once: it copies no text for each."""
