"""What a history teaches without the owner stating it: habits, pitfalls and a project's commands."""
