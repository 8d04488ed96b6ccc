"""The keyless default extractor: a small classifier over the owner's own English sentences."""
