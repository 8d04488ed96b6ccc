"""Extraction by a language model: the request, the providers and strategies, and the reading of replies."""
