"""Which point of which agent session to take a task up from."""

from memory_assets.checkpoints.ranking import find_checkpoints
from memory_assets.checkpoints.results import Checkpoint, CheckpointFile

__all__ = ["Checkpoint", "CheckpointFile", "find_checkpoints"]
