"""Trains the local extractor. Not shipped in the wheel."""
