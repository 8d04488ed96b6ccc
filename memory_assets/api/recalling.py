"""The timeline, past beliefs and checkpoints."""

from memory_assets.api.base import Facade


class Recalling(Facade):
    pass
