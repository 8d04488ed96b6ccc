"""Faults at random moments, each followed by a comparison with an undisturbed run."""
