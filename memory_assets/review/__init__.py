"""The queue and its gate: claims become candidates, and decisions turn candidates into memories."""
