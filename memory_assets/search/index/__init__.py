"""The search index: a LanceDB table of passages, and one of their vectors for the model in force.

All of it is cache. `folder`, `keys` and `expressions` are cheap to import; the other modules load LanceDB.
"""

import os

# LanceDB reads this as it loads. Its warnings are about its own routine work, and would land in the terminal.
os.environ.setdefault("LANCEDB_LOG", "off")
