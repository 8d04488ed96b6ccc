"""The review app and the REST API. Thin, like the CLI: parse, call the facade, render."""
