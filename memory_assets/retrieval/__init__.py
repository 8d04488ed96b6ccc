"""Three ways back into the history: by meaning, by time, and the checkpoint to fork from."""
