"""Purge, backup and exchange between homes."""

from memory_assets.api.syncing import Syncing


class Keeping(Syncing):
    pass
