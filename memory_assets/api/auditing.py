"""What the review app shows beside the queue."""

from memory_assets.api.reviewing import Reviewing


class Auditing(Reviewing):
    pass
