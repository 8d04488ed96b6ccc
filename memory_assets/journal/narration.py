"""With an LLM, a summary opens with a paragraph that is written in view of the summary before it."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta

from pydantic import BaseModel, Field

from memory_assets.journal.activity import read_activity, shorten
from memory_assets.journal.rejections import Rejections
from memory_assets.journal.summaries import DAY, Period, Summary, load, save
from memory_assets.markdown import one_line
from memory_assets.review.questions import Questions
from memory_assets.store import Session, Store
from memory_assets.timeline.gists import Excerpt

RECENT_DAYS = 31
"""Of a long history, only this much is worth a model's time. The rest stays extractive."""


class Paragraph(BaseModel):
    summary: str = Field(description="Two to four sentences of plain text.")


def narrate(store: Store, period: Period, days: Collection[date]) -> int:
    """Add a paragraph to these summaries, oldest first, and return how many got one."""
    questions = Questions(store)
    if not questions.has_model:
        return 0
    return sum(_narrate(store, questions, period, day) for day in _worth_asking(store, period, days))


def _worth_asking(store: Store, period: Period, days: Collection[date]) -> list[date]:
    """The latest summaries, and those that were paid for before, so that a rebuild finds them in the cache."""
    with store.read() as db:
        present = [summary.day for summary in load(db, period, days)]
        paid_for = db.column(
            """select distinct date_trunc($unit, max(e.day))::date
               from (select id, unnest(event_ids) as event_id from analysis_runs where prompt = $prompt) as r
               join event_log as e on e.id = r.event_id group by r.id""",
            unit="day" if period == DAY else "week",
            prompt=period.prompt,
        )
    return sorted({*present[-(RECENT_DAYS // period.days) :], *set(present).intersection(paid_for)})


def _narrate(store: Store, questions: Questions, period: Period, day: date) -> bool:
    with store.read() as db:
        lines, event_ids = _day_material(db, questions, day) if period == DAY else _week_material(db, questions, day)
        latest = db.column(f"select day from {period.table} where day < $day order by day desc limit 1", day=day)
        previous = [summary for summary in load(db, period, latest) if _may_be_sent(db, questions, summary.event_ids)]
        for summary in previous:
            lines = [f"Previous summary, of {summary.day}:", summary.summary, "", *lines] if lines else []
            event_ids |= _own_events(db, period, summary)
    answer = questions.ask(period.prompt, "\n".join(lines), Paragraph, event_ids) if lines else None
    if answer is None:
        return False
    with store.lock("journal"):
        # The owner may have rejected something while the model was writing.
        with store.read() as db:
            rejections, current = Rejections(db), load(db, period, [day])
        sentences = re.split(r"(?<=[.!?]) ", shorten(one_line(answer.summary), 1000))
        paragraph = " ".join(sentence for sentence in sentences if not rejections.are_repeated_in(sentence))
        if not paragraph or not current or current[0].by_model or event_ids & rejections.event_ids:
            return False
        text, cited = f"{paragraph}\n{current[0].summary}", sorted({*current[0].event_ids, *event_ids})
        save(store, period, [day], [current[0]._replace(summary=text, event_ids=cited, by_model=True)])
    return True


def _day_material(db: Session, questions: Questions, day: date) -> tuple[list[str], set[str]]:
    rejections = Rejections(db)

    def is_usable(excerpt: Excerpt) -> bool:
        return excerpt.event_id not in rejections.event_ids and not rejections.are_repeated_in(excerpt.text)

    lines: list[str] = []
    event_ids: set[str] = set()
    for thread in (thread for activity in read_activity(db, [day]) for thread in activity.busiest):
        openings = [opening for opening in thread.openings if is_usable(opening)]
        titles = [thread.title] if is_usable(thread.title) else []
        cited = [excerpt.event_id for excerpt in (*titles, *openings)]
        if cited and _may_be_sent(db, questions, cited):
            labels = (thread.source, thread.workspace, *(title.text for title in titles), f"{thread.size} events")
            lines += [", ".join(filter(None, labels)), *(f"  Owner: {opening.text}" for opening in openings)]
            event_ids.update(cited)
    return [f"Threads of {day}:", *lines] if lines else [], event_ids


def _week_material(db: Session, questions: Questions, monday: date) -> tuple[list[str], set[str]]:
    week = load(db, DAY, [monday + timedelta(days=offset) for offset in range(7)])
    days = [day for day in week if day.event_ids and _may_be_sent(db, questions, day.event_ids)]
    return [f"{day.day}:\n{day.summary}" for day in days], {id_ for day in days for id_ in day.event_ids}


def _own_events(db: Session, period: Period, summary: Summary) -> set[str]:
    """Without those of the summary before it, or each day would cite all of history."""
    return set(
        db.column(
            "select id from event_log where day between $first and $last and id in (select unnest($ids::text[]))",
            first=summary.day,
            last=summary.day + timedelta(days=period.days - 1),
            ids=summary.event_ids,
        )
    )


def _may_be_sent(db: Session, questions: Questions, event_ids: Sequence[str]) -> bool:
    return not questions.is_remote or not db.value(
        """select count(*) from locations as l join sources as s on s.id = l.source_id
           where l.event_id in (select unnest($ids::text[])) and not s.allow_remote""",
        ids=list(event_ids),
    )
