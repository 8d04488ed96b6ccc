"""`lessons/habit`: from the owner's prompts to the requests that keep coming back."""

import math
import re
from collections.abc import Iterator

from memory_assets.embedding import local_embedder
from memory_assets.errors import UnavailableError
from memory_assets.extraction.models import Message
from memory_assets.lessons.habits.clauses import requests_in
from memory_assets.lessons.habits.clusters import FEWEST_SESSIONS, Cluster, Request, Use, clusters
from memory_assets.lessons.habits.judge import is_worth_embedding, judge_digest, trained_judge
from memory_assets.lessons.habits.skills import Run, skill_habits, skill_runs
from memory_assets.lessons.records import Lesson, Sighting, replace_lessons, scope_of
from memory_assets.models import Span, normalise
from memory_assets.reports import Report, progress
from memory_assets.store import Row, Store
from memory_assets.store.session import json_list
from memory_assets.store.vectors import CachedEmbedder

MOST_PROMPTS = 4000
"""Habits are looked for in so many of the newest prompts, which bounds the cost of a long history."""
_RULES_VERSION = 2
"""Raise it with any change to `clauses`, so that the prompts are read again."""
_LONG = 300
"""Characters. Words that recur unchanged, and only in longer prompts, are a template's."""
_LEAST_CONFIDENCE = 0.1
_LIKELY, _BARE = 0.7, 4
_BATCH = 200

# A prompt's spans change when its text turns out to be a template, and then it is read again.
_PROMPTS = f"""
select e.id, e.ts, concat_ws(' ', $version, md5(e.spans::text)) as version,
    e.source || ' ' || e.thread_id as session, e.workspace
from events e join sources s on s.id = e.source_id
where e.role = 'owner' and e.channel = 'agent' and e.is_current and s.removed_at is null and not s.search_only
order by e.ts desc nulls last, e.id limit {MOST_PROMPTS}
"""


def habit_version() -> str:
    return f"{_RULES_VERSION}-{judge_digest()}"


def mine_habits(store: Store) -> Report:
    with store.read() as db:
        prompts = db.rows(
            f"""select p.*, r.is_long, r.clauses from ({_PROMPTS}) p
                left join requests r on r.event_id = p.id and r.version = p.version order by p.ts nulls first, p.id""",
            version=habit_version(),
        )
        runs = skill_runs(db)
    found: list[Lesson] = []
    if len({prompt["session"] for prompt in prompts}) >= FEWEST_SESSIONS:
        _read_new(store, [prompt for prompt in prompts if prompt["clauses"] is None])
        try:
            found = list(_habits(store, _requests(prompts)))
        except UnavailableError as error:
            return Report(waiting=str(error))
    found = _with_skills(found, runs)
    with store.write() as db:
        kept = json_list(prompt["id"] for prompt in prompts)
        db.execute("delete from requests where event_id not in (select unnest($ids::json::text[]))", ids=kept)
        return replace_lessons(db, "habit", found)


def worded(request: str) -> str:
    return f'I keep asking: "{request}"' + ("" if request.endswith("?") else ".")


def unworded(text: str) -> str:
    """The request in a habit's wording. Any other text is itself."""
    return match[1] if (match := re.fullmatch(r'I keep asking: "(.+)"\.?', text)) else text


def _with_skills(habits: list[Lesson], runs: list[Run]) -> list[Lesson]:
    """One card a skill. A habit that says when to run it is the better one, and "run /ship" is the worse."""
    bare = [habit for habit in habits if len(unworded(habit.text).split()) <= _BARE]
    named = " ".join(habit.text for habit in habits if habit.confidence >= _LIKELY and habit not in bare)
    skills = list(skill_habits(runs, named))
    listed = set(re.findall(r"`(/[^` ]+)", " ".join(lesson.text for lesson in skills)))
    return [habit for habit in habits if habit not in bare or listed.isdisjoint(unworded(habit.text).split())] + skills


def _read_new(store: Store, prompts: list[Row]) -> None:
    """Fill in what each prompt asks for, and keep that, so that no prompt is read twice."""
    for start in range(0, len(prompts), _BATCH):
        batch = {prompt["id"]: prompt for prompt in prompts[start : start + _BATCH]}
        chosen, ids = "in (select unnest($ids::json::text[]))", json_list(batch)
        with store.read() as db:
            events = db.rows(f"select id, day, text, spans from event_log where id {chosen}", ids=ids)
        rows = [_reading(event) | {"version": batch[event["id"]]["version"]} for event in events]
        with store.write() as db:
            db.execute(f"delete from requests where event_id {chosen}", ids=ids)
            db.insert("requests", rows)
        for row in rows:
            batch[row["event_id"]] |= row


def _reading(event: Row) -> Row:
    spans = None if event["spans"] is None else tuple(Span(*span.values()) for span in event["spans"])
    message = Message(id=event["id"], role="owner", text=event["text"], spans=spans)
    judged = ((clause, trained_judge().by_words(clause.text)) for clause in requests_in(message))
    return {
        "event_id": event["id"],
        "day": event["day"],
        "is_long": sum(span.end - span.start for span in message.prose) > _LONG,
        "clauses": [c._asdict() | {"by_words": odds} for c, odds in judged if is_worth_embedding(c.text, odds)],
    }


def _requests(prompts: list[Row]) -> list[Request]:
    """Each wording once, with its uses, and without templates."""
    requests: dict[str, Request] = {}
    typed: set[str] = set()
    for order, prompt in enumerate(prompts):
        for clause in prompt["clauses"] or ():
            key = normalise(clause["text"])
            request = requests.setdefault(key, Request(clause["text"], clause["by_words"], []))
            request.uses.append(Use(order, prompt["session"], prompt["id"], clause["quote"], prompt["workspace"]))
            if not prompt["is_long"]:
                typed.add(key)
    return [request for key, request in requests.items() if key in typed or len(_sessions(request.uses)) == 1]


def _habits(store: Store, requests: list[Request]) -> Iterator[Lesson]:
    sessions = len(_sessions([use for request in requests for use in request.uses]))
    if sessions < FEWEST_SESSIONS:
        return
    embedder, texts = CachedEmbedder(store.home, local_embedder()), [request.text for request in requests]
    missing = embedder.missing(texts)
    for start in range(0, len(missing), _BATCH):
        progress("Finding habits", start, len(missing))
        embedder.embed(missing[start : start + _BATCH])
    lessons = (_lesson(each, sessions) for each in clusters(requests, embedder.embed(texts), trained_judge()))
    yield from (lesson for lesson in lessons if lesson.confidence >= _LEAST_CONFIDENCE)


def _lesson(cluster: Cluster, all_sessions: int) -> Lesson:
    # Of a sentence and its clause, the closer one stands for their prompt.
    uses = {use.event_id: use for member in reversed(cluster.members) for use in member.uses}
    shown, first = cluster.members[0].uses[0], min(uses.values())
    wording = _without_numbers(cluster)
    return Lesson(
        key=f"{first.event_id} {first.quote}",
        text=worded(wording),
        scope=scope_of(use.workspace for use in uses.values()),
        confidence=_confidence(cluster, wording, all_sessions),
        reasoning="You have asked for this, in these or other words, in several sessions.",
        sightings=tuple(Sighting(event_id=use.event_id, quote=use.quote) for use in (shown, *sorted(uses.values()))),
    )


def _without_numbers(cluster: Cluster) -> str:
    """The best wording, but for a ticket's key or any other number that only one session has."""

    def shown(word: re.Match[str]) -> str:
        uses = [use for member in cluster.members if word[0] in member.text for use in member.uses]
        return word[0] if len(_sessions(uses)) > 1 else "…"

    return re.sub(r"(?<![\w./-])(?:[A-Z]+-)?\d+(?![\w.%-])", shown, cluster.members[0].text)


def _confidence(cluster: Cluster, wording: str, all_sessions: int) -> float:
    """The weights are rounded from a regression on the clusters of authors whom the judge had not seen."""
    odds = (
        0.7 * cluster.best
        + 0.75 * cluster.typical
        - 2.0 * cluster.manner
        + 2.0 * cluster.shared
        + 0.4 * min(cluster.substance, 6)
        + 0.25 * min(len(cluster.centre.split()), 8)
        - 1.9 * ("…" in wording)
        + 2.1 * math.log(min(cluster.sessions, 20))
        # In a long history, a few requests are alike by chance.
        - 0.55 * math.log(min(max(all_sessions, 25), 200))
        - 4.85
    )
    return round(min(1 / (1 + math.exp(-odds)), 0.6 + 0.04 * cluster.sessions, 0.88), 2)


def _sessions(uses: list[Use]) -> set[str]:
    return {use.session for use in uses}
