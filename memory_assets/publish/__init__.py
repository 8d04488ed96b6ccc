"""Where approved memories go: MEMORY.md files, agents, Mem0 and Letta."""
