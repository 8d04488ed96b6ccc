"""Agents that load the memory."""

from memory_assets.api.base import Facade


class Connecting(Facade):
    pass
