"""From source files to events and chunks."""
