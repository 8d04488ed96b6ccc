"""Where approved memories go beyond the home: agents' rule files and hooks, Mem0 and Letta."""
