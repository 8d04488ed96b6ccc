"""Running the extractor over chunks, and never twice over the same one."""
