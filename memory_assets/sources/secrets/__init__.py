"""Finding credentials in text: by their format, or by a label together with their look."""
