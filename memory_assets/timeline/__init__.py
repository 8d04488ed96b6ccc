"""What happened in a window of days, by day and thread, in a text of bounded size."""

from memory_assets.timeline.budget import DEFAULT_BUDGET, build_timeline
from memory_assets.timeline.results import Learned, Timeline, TimelineDay, TimelineThread
from memory_assets.timeline.window import Window

__all__ = ["DEFAULT_BUDGET", "Learned", "Timeline", "TimelineDay", "TimelineThread", "Window", "build_timeline"]
