"""The stages as one graph, and what is due to run. Dagster executes this plan but is not needed to make it."""
