"""What the review app shows beside the queue."""

from memory_assets.api.reviewing import Reviewing


class Auditing(Reviewing):
    def write_files(self) -> None:
        """Bring the MEMORY.md files up to date: the quick part of `publish`."""
        from memory_assets.pipeline.stages import publish_files

        publish_files(self._store)
