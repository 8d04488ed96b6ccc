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
    """Of an agent session, its main goal that day. Under a topic, the words that match."""
    locator: str
    unreviewed: bool = True
    result: str | None = None
    """The start of the agent's closing reply."""
    commits: tuple[str, ...] = ()
    pull_requests: tuple[str, ...] = ()
    """The titles of those that the agent's commands made."""


class Learned(Frozen):
    """An approved, current memory, on the day when it was first said."""

    id: str
    scope: str
    text: str


class TimelineDay(Frozen):
    day: date
    summary: str | None
    """From the journal: a paragraph, or totals and then lines that open with "- ". Never given to an agent."""
    memories: tuple[Learned, ...]
    threads: tuple[TimelineThread, ...]
    omitted_threads: int
    summary_by_model: bool = False
    """An LLM wrote `summary`. Otherwise rules put it together from counts and quotes."""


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
