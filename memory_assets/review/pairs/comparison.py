"""Keeps the tables `wordings` and `pairs`: each text's nearest others, and the verdict on each such pair.

Both depend on the set of texts alone, not on the order of their arrival nor on any verdict of the owner's. So a
decision needs no model, and only a new text costs a look at the others.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from memory_assets.errors import UnavailableError
from memory_assets.review.pairs.neighbours import MOST, Neighbours
from memory_assets.review.pairs.verdicts import is_same, judge
from memory_assets.store import Row, Session, Store
from memory_assets.store.session import json_list

_SAVED_AT_ONCE = 4000

# Pitfalls share their frame, so all are close to each other, and none updates another.
_TEXTS = """
select distinct md5_number_lower(text) as id, text from (
    select text from stg_claims where origin not in ('synthesis', 'conflict', 'removal')
    union all select text from appraisals where text is not null
    union all select text from lessons where type <> 'pitfall'
    union all select text from decisions where type <> 'pitfall' and origin <> 'removal')
order by id
"""
_BEREFT = """select distinct id from (select id, unnest(nearest) as other from wordings)
             where other in (select unnest($ids::json::ubigint[]))"""
_JUDGED = "select wording, other from pairs where wording in (select unnest($ids::json::ubigint[]))"
_PRUNE = """
with links as (select id as a, unnest(list_append(nearest, id)) as b from wordings)
delete from pairs where not exists (select 1 from links where a = wording and b = other)
    and not exists (select 1 from links where b = wording and a = other)
"""


def compare_new_texts(store: Store) -> None:
    """Without the model nothing is close to anything, and claims still match by spelling and by evidence."""
    with store.read() as db:
        texts: dict[int, str] = db.pairs(_TEXTS)
        bars: dict[int, float] = db.pairs("select id, bar from wordings")
        gone = bars.keys() - texts.keys()
        bereft = db.column(_BEREFT, ids=json_list(gone)) if gone else []
    if texts.keys() == bars.keys():
        return
    with suppress(UnavailableError):
        nearest = _nearest(store, texts, bars, set(bereft))
        _judge_pairs(store, texts, nearest)
        with store.write() as db:
            _replace_wordings(db, nearest, gone)


def restatements(store: Store, texts: Iterable[str]) -> dict[str, list[str]]:
    """For each of some texts that need not be stored, those among them that surely say the same."""
    unique = sorted(set(texts))
    found: dict[str, list[str]] = {text: [] for text in unique}
    with suppress(UnavailableError):
        for place, close, _ in Neighbours(store, unique).close_to(range(len(unique))) if len(unique) > 1 else ():
            found[unique[place]] = [unique[other] for other in close[:MOST] if is_same(unique[place], unique[other])]
    return found


def _nearest(
    store: Store, texts: dict[int, str], bars: dict[int, float], bereft: set[int]
) -> dict[int, dict[int, float]]:
    """The nearest others of each text that is new, that lost one of them, or that a new text comes closer to."""
    ids = list(texts)
    if len(ids) < 2:
        return {id_: {} for id_ in ids}
    neighbours, found, outdated = Neighbours(store, list(texts.values())), {}, set(bereft)
    for place, close, cosines in neighbours.close_to([place for place, id_ in enumerate(ids) if id_ not in bars]):
        found[ids[place]] = {ids[other]: cosine for other, cosine in zip(close[:MOST], cosines, strict=False)}
        if bars:
            outdated.update(
                ids[other] for other, cosine in zip(close, cosines, strict=True) if cosine >= bars.get(ids[other], 2)
            )
    for place, close, cosines in neighbours.close_to([place for place, id_ in enumerate(ids) if id_ in outdated]):
        found[ids[place]] = {ids[other]: cosine for other, cosine in zip(close[:MOST], cosines, strict=False)}
    return found


def _judge_pairs(store: Store, texts: dict[int, str], nearest: dict[int, dict[int, float]]) -> None:
    """Saved as they come, so that an interrupted import loses little. Each text is also paired with itself."""
    with store.read() as db:
        judged = set(db.execute(_JUDGED, ids=json_list(nearest)).fetchall())
    wanted = {
        (min(id_, other), max(id_, other)): cosine
        for id_, others in nearest.items()
        for other, cosine in (others | {id_: 1.0}).items()
        if (id_, other) not in judged
    }
    waiting = iter(wanted.items())
    while batch := list(islice(waiting, _SAVED_AT_ONCE)):
        rows: list[Row] = []
        for (a, b), cosine in batch:
            pair = {"similarity": cosine, "by_llm": False, **judge(texts[a], texts[b])._asdict()}
            rows += (pair | {"wording": first, "other": second} for first, second in {(a, b), (b, a)})
        with store.write() as db:
            db.insert("pairs", rows)


def _replace_wordings(db: Session, nearest: dict[int, dict[int, float]], gone: set[int]) -> None:
    changed = json_list([*nearest, *gone])
    db.execute("delete from wordings where id in (select unnest($ids::json::ubigint[]))", ids=changed)
    db.insert(
        "wordings",
        (
            {"id": id_, "nearest": list(others), "bar": min(others.values()) if len(others) == MOST else 0}
            for id_, others in nearest.items()
        ),
    )
    db.execute(_PRUNE)
