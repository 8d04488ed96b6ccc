"""Stored text that today's rules would redact: it was read before a rule knew that kind of secret."""

from collections.abc import Iterator
from typing import NamedTuple

from memory_assets.sources.redaction import redact_text
from memory_assets.store import Store

_PAGE_BYTES = 8_000_000

# Each gives the id that `memory purge --event` takes, where the text came from, and its texts.
_EVENT = "[title, text, meta::text]"
_STORED = {
    "event": f"""select id, locator as place, {_EVENT} as texts from events
                 union all select id, path || coalesce(':' || line, ''), {_EVENT} from inbox""",
    "command": """select id, path || coalesce(':' || line, '') as place, [command, error] as texts
                  from (from command_log union all from command_inbox)""",
    "decision": """select coalesce(typed_event_id, event_id) as id, 'memory ' || candidate_id as place,
                       [text, proposed_text, quote] as texts from decisions""",
}


class Leak(NamedTuple):
    kind: str
    id: str
    place: str


def find_leaks(store: Store) -> Iterator[Leak]:
    """A page at a time, so that neither the memory nor the database is held for long."""
    for kind, query in _STORED.items():
        with store.read() as db:
            pages = (db.value(f"select sum(strlen(array_to_string(texts, ''))) from ({query})") or 0) // _PAGE_BYTES + 1
        for page in range(pages):
            with store.read() as db:
                rows = db.execute(f"from ({query}) where hash(id) % {pages} = {page} order by place").fetchall()
            found = (
                Leak(kind, id_, redact_text(place)) for id_, place, texts in rows if any(map(_holds_secret, texts))
            )
            yield from dict.fromkeys(found)


def _holds_secret(text: str | None) -> bool:
    return text is not None and redact_text(text) != text
