"""What a timeline holds."""

from datetime import date, datetime

from memory_assets.models import Frozen


class TimelineThread(Frozen):
    """One session, conversation, note or calendar entry on one day."""

    event_id: str
    """The event that `snippet` comes from."""
    source: str
    channel: str
    time: datetime | None
    """Of its first event that day, in the home's time zone. None if it is undated or lasts all day."""
    events: int
    title: str | None
    workspace: str | None
    author: str
    """Who wrote the snippet; `me` for the owner."""
    snippet: str
    locator: str
    unreviewed: bool = True


class Learned(Frozen):
    """An approved, current memory, on the day when it was first said."""

    id: str
    scope: str
    text: str


class TimelineDay(Frozen):
    day: date
    summary: str | None
    """The journal's entry, where an LLM wrote it. Unreviewed, and never given to an agent."""
    memories: tuple[Learned, ...]
    threads: tuple[TimelineThread, ...]
    omitted_threads: int


class Timeline(Frozen):
    since: date
    until: date
    time_zone: str
    days: tuple[TimelineDay, ...]
    """Oldest first. Only what fits the budget."""
    omitted_days: int
    omitted_threads: int
    omitted_memories: int
    closed_events: int
    """The events that an agent is not shown, since their sources are closed to it. Not counted under a topic."""
    text: str
    """All of the above as Markdown, no longer than the budget."""
