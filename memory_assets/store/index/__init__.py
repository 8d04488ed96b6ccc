"""The search index: a LanceDB table of passages, and one of their vectors for the model in force.

All of it is cache. `folder`, `keys` and `expressions` are cheap to import; the other modules load LanceDB.
"""
