"""Where a quote stands, as SQL."""

QUOTE_LOCATOR = """case when e.document is null then e.locator
    else e.path || ':' || len(string_split(e.text[:instr(e.text, c.quote)], chr(10))) end"""
"""For `c.quote` in the event `e`: a message's own locator, or a document's path with the line of the quote."""
