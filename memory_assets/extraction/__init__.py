"""The extractor library. It needs neither the store nor Dagster."""
