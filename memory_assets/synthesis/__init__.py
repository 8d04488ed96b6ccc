"""What is made from approved memories and from history: MEMORY.md files, general statements and the journal."""
