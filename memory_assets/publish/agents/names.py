"""What we are called in an agent's files and context. The hooks use this too, so it imports nothing."""

SERVER_NAME = "memory-assets"
READING_TOOLS = ("recall", "why", "search_history", "context", "timeline", "find_checkpoint")

BEGIN = "<!-- memory-assets:begin -->"
END = "<!-- memory-assets:end -->"
GENERATED = "<!-- memory-assets:generated"
MEMORY_MARK = "<!-- memory:"
