"""Which workspace a folder belongs to.

It reads git's files rather than run git, and imports only the standard library, because the session-start hook
uses it too.
"""

import re
from pathlib import Path


def workspace_key(cwd: str | None, remote: str | None = None) -> str | None:
    """The normalised git remote, else the git common directory, else the path."""
    if remote:
        return normalise_remote(remote)
    if not cwd:
        return None
    try:
        common = _common_directory(Path(cwd)) if Path(cwd).is_absolute() else None
        if common:
            url = _remote_url((common / "config").read_text(encoding="utf-8", errors="replace"))
            return normalise_remote(url) if url else str(common)
    except (OSError, ValueError):
        pass
    return cwd.rstrip("/\\") or cwd


def workspace_name(key: str) -> str:
    """A short name that is safe as a folder name."""
    last = re.split(r"[/\\]", re.sub(r"[/\\]?\.git$", "", key))[-1]
    return re.sub(r"[^\w.-]+", "-", last.lower()).strip(".-")[:55] or "workspace"


def normalise_remote(url: str) -> str:
    """`host/owner/repo`, whatever the protocol, credentials, port or suffix."""
    bare = re.sub(r"^(?:[a-z+]+://)?(?:[^/]*@)?", "", url.strip(), flags=re.IGNORECASE)
    bare = re.sub(r"^([^/:]+):(?:\d+/)?/*", r"\1/", bare)
    return bare.rstrip("/").removesuffix(".git").lower()


def _common_directory(folder: Path) -> Path | None:
    for parent in (folder, *folder.parents):
        git = parent / ".git"
        if git.is_file():
            git = parent / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        if git.is_dir():
            pointer = git / "commondir"
            return (git / pointer.read_text(encoding="utf-8").strip() if pointer.is_file() else git).resolve()
    return None


def _remote_url(config: str) -> str | None:
    urls = dict(re.findall(r'\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', config, flags=re.MULTILINE))
    return urls.get("origin") or next(iter(urls.values()), None)
