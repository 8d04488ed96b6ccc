"""Mem0 and Letta, each kept as a mirror of the approved memories."""
