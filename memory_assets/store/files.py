"""Files that other programs read while we write them."""

import os
import tempfile
from pathlib import Path


def write_atomically(path: Path, text: str) -> bool:
    """Replace a file in one step, keeping its permissions and any symlink to it. Return whether it changed."""
    target = path.resolve()
    content = text.encode()
    if target.is_file() and target.read_bytes() == content:
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as handle:
            handle.write(content)
            handle.flush()
            os.fsync(handle.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return True
