"""`checkpoints`: assistant turn boundaries in agent sessions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from memory_assets.checkpoints.enrichment import enrich
from memory_assets.reports import Report, progress
from memory_assets.store import Store
from memory_assets.store.batches import ON_DAYS, rows_by_day
from memory_assets.store.session import json_list
from memory_assets.store.sql_models import sql_models

EVENTS_PER_BATCH = 20_000

# Both are matched against the start of the owner's next message, in lower case. A correction outranks thanks.
_CORRECTION = "|".join((
    r"^\W*(no|nope|nah|wrong|stop|wait|ugh)\s*([,.!:;—-]|$)",
    r"^\W*(no )?(don't|do not|revert|undo|roll ?back|put it back|try again|not (that|what|quite|like))\b",
    r"\b(that|this|it)('s| is| was) (still )?(wrong|incorrect|broken|bad|not (right|correct|what|it|working))\b",
    r"\b(didn't|doesn't|does not|did not|don't|still not) (work|help|compile|build|show|fix)",
    r"\bstill (fail|broken|crash|wrong|the same|get|see)",
    r"\byou (broke|forgot|missed|misunderstood|ignored|shouldn't|should not)\b",
    r"\b(i (said|told you)|why did you|not what i|i don't (quite )?like)\b",
))  # fmt: skip
_THANKS = "|".join((
    r"\b(thanks|thank you|thx|lgtm|well done|(good|great|nice) (job|work))\b",
    r"^\W*(ok(ay)?\W+)?(perfect|great|excellent|awesome|nice|brilliant|beautiful|love it)\b",
    r"(^\W*|[,.!] )((that|it|this) )?(works|worked|looks good|fixed it|did it)( now)?\s*([,.!]|$)",
    r"👍|🎉|ありがと|谢谢|\b(merci|danke|gracias|grazie|obrigad[oa])\b",
))  # fmt: skip

# The event log rather than `events`, so that a session whose messages were all withdrawn loses its rows too.
_SESSIONS = f"""
    select thread_id, count(*) from event_log
    where channel = 'agent' and thread_id in (select thread_id from event_log where channel = 'agent' and {ON_DAYS})
    group by thread_id
    union all
    select distinct session_id, 0 from checkpoints
    where {ON_DAYS} and session_id not in (select thread_id from event_log where channel = 'agent' and {ON_DAYS})
"""


def build_checkpoints(store: Store, days: Sequence[date]) -> Report:
    """Replace the checkpoints of every session that has a message on one of these days.

    A later message changes the rows before it, by judging a reply or by continuing it past midnight.
    """
    if not days:
        return Report()
    with store.read() as db:
        sizes = db.pairs(_SESSIONS, days=list(days))
    done = 0
    for sessions in _batches(sizes):
        _replace(store, sessions)
        done += len(sessions)
        progress("Finding checkpoints", done, len(sizes))
    enriched = enrich(store) if sizes else []
    if enriched:
        _replace(store, set(enriched))
    with store.read() as db:
        return Report(rows=rows_by_day(db, "checkpoints", days), counts=+Counter(enriched=len(enriched)))


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    events = 0
    for session, size in sizes.items():
        batch.append(session)
        events += size
        if events >= EVENTS_PER_BATCH:
            yield batch
            batch, events = [], 0
    if batch:
        yield batch


def _replace(store: Store, sessions: Iterable[str]) -> None:
    chosen = json_list(sessions)
    with store.write() as db:
        db.execute("delete from checkpoints where session_id in (select unnest($ids::json::text[]))", ids=chosen)
        db.execute(
            f"insert into checkpoints by name\n{sql_models()['stg_checkpoints'].sql}",
            sessions=chosen,
            correction=_CORRECTION,
            thanks=_THANKS,
        )
