"""Which workspace a folder belongs to.

A workspace has one name and any number of keys: a remote (`host/owner/repo`), a git directory, a folder, or a
repository's first commit with the place where it was seen (`commit@git directory`).

The session-start hook uses this module too, so it imports only the standard library, and runs git only for a
repository that it does not recognise from git's files.
"""

import os
import re
from pathlib import Path

_GIT_SECONDS = 3
_HOME = re.compile(r"~?|[a-z]:|/root|(?:[a-z]:|/mnt/[a-z]|/[a-z]|/var|/usr)?/(?:home|users)(?:/[^/]+)?", re.IGNORECASE)
_COMMIT_KEY = re.compile(r"([0-9a-f]{40,64})@(.+)")
_INNER_WORKTREE = re.compile(r"(.+?)(?:/\.(?:\w+/)?worktrees|/\.conductor|/\.trees|[.-]worktrees)/.")
_POOLED_WORKTREE = re.compile(
    r"(.*?/(?:\.codex/worktrees/[^/]+|conductor/workspaces|[^/]*worktrees)/[^/]+)(?:/|$)", re.IGNORECASE
)


class Repository:
    """A git repository on this machine. Its worktrees share the one `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = str(directory)
        self.root = str(directory.parent if directory.name == ".git" else directory)
        url = _remote_url((directory / "config").read_text(encoding="utf-8", errors="replace"))
        self.remote = normalise_remote(url) if url else None
        self.key = self.remote or self.directory
        self.cloned_from = url if url and Path(url).is_absolute() else None

    def commit_key(self) -> str | None:
        first = self._git("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
        return f"{first[0]}@{self.directory}" if first else None

    def worktrees(self) -> list[str]:
        """Also those whose folder was deleted, until git prunes them."""
        try:
            pointers = [file.read_text(encoding="utf-8") for file in Path(self.directory).glob("worktrees/*/gitdir")]
        except (OSError, ValueError):
            return []
        return [str(Path(pointer.strip()).parent) for pointer in pointers]

    def earlier_keys(self, names: dict[str, str]) -> list[str]:
        """The known keys that surely stood for this repository, before it was moved or its remote changed."""
        seen = {key: found.groups() for key in names if (found := _COMMIT_KEY.fullmatch(key))}
        here = [key for key, (_, directory) in seen.items() if directory == self.directory]
        gone = {key for key, (_, directory) in seen.items() if not os.path.exists(directory)}  # noqa: PTH110 - never raises
        # Projects made from one template share their first commit, so it counts only once its holder has vanished.
        staying = {(names[key], seen[key][0]) for key in seen.keys() - gone}
        left = sorted(key for key in gone if (names[key], seen[key][0]) not in staying)
        held = self._holds([seen[key][0] for key in (*here, *left)])
        places = [key for key in (self.directory, self.root) if key in names]
        if same := [key for key in here if seen[key][0] in (held or ())]:
            return same + [key for key in places if names[key] not in {names[key] for key in here if key not in same}]
        moved = [key for key in left if seen[key][0] in (held or ())]
        is_reused = bool(here) and held is not None
        others = {name for key, name in names.items() if self.remote and is_remote(key) and key != self.remote}
        moved = [key for key in moved if names[key] not in others]
        places = [key for key in places if names[key] not in others and not is_reused]
        return (moved if len({names[key] for key in moved}) == 1 else []) + places

    def _holds(self, commits: list[str]) -> set[str] | None:
        """Asking for the object, not for today's first commit, is quick and allows for an amended or orphan one."""
        lines = self._git("cat-file", "--batch-check", given="\n".join(commits)) if commits else []
        return None if lines is None else {line.split()[0] for line in lines if " commit " in line}

    def _git(self, *arguments: str, given: str = "") -> list[str] | None:
        import subprocess

        try:
            return subprocess.run(
                ["git", f"--git-dir={self.directory}", *arguments],
                input=given,
                # A partial clone would ask its remote for an object that it lacks.
                env={"PATH": os.environ.get("PATH", os.defpath), "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_GIT_SECONDS,
                check=True,
            ).stdout.splitlines()
        except (OSError, subprocess.SubprocessError):
            return None


def repository_at(folder: str) -> Repository | None:
    """The repository that holds a folder. One of dotfiles, in the home folder, does not hold all that lies below."""
    path = Path(folder)
    try:
        for parent in (path, *path.parents) if path.is_absolute() else ():
            git = parent / ".git"
            if git.is_file():
                git = parent / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
            if git.is_dir() and not is_home(str(parent)):
                pointer = git / "commondir"
                common = git / pointer.read_text(encoding="utf-8").strip() if pointer.is_file() else git
                return Repository(common.resolve())
    except (OSError, ValueError):
        pass
    return None


def workspace_key(cwd: str | None, remote: str | None = None) -> str | None:
    """The normalised git remote, else the git common directory, else the path. A home folder has none."""
    if cwd and is_home(cwd):
        return None
    if remote:
        return normalise_remote(remote)
    if not cwd:
        return None
    repository = repository_at(cwd)
    return repository.key if repository else cwd.rstrip("/\\")


def workspace_of(folder: str, names: dict[str, str]) -> str | None:
    """A folder's workspace, given the name of each known key.

    One that no transcript has shown yet goes by the name that it will get, if that is free.
    """
    key = workspace_key(folder)
    if not key or key in names:
        return names.get(key or "") or None
    repository = repository_at(folder)
    for earlier in repository.earlier_keys(names) if repository else ():
        return names[earlier] or None
    name = workspace_name(key)
    return None if name in names.values() else name


def workspace_name(key: str) -> str:
    """A short name that is safe as a folder name."""
    last = re.split(r"[/\\]", re.sub(r"[/\\]?\.(?:git|bare)$", "", key))[-1]
    return re.sub(r"[^\w.-]+", "-", last.lower()).strip(".-")[:55] or "workspace"


def is_home(folder: str) -> bool:
    """Whether this is someone's home folder or lies above one, on this machine or by the look of it on another."""
    path = slashed(folder)
    return bool(_HOME.fullmatch(path)) or f"{slashed(os.path.expanduser('~'))}/".startswith(f"{path}/")  # noqa: PTH111


def is_remote(key: str) -> bool:
    return bool(re.match(r"\w[\w.-]+/.", key))


def first_commit(key: str) -> str | None:
    found = _COMMIT_KEY.fullmatch(key)
    return found[1] if found else None


def worktree_root(folder: str) -> tuple[str, bool] | None:
    """Where a folder's path says that it is a worktree: what it belongs to, and whether that is only a pool.

    `shop/.worktrees/tax` belongs to the repository `shop`. `~/worktrees/shop/tax` belongs to the pool
    `~/worktrees/shop`, which is named after a repository that lies elsewhere.
    """
    path = slashed(folder)
    inner = _INNER_WORKTREE.match(path)
    if inner and not is_home(inner[1]) and not inner[1].rpartition("/")[2].startswith("."):
        return folder[: inner.end(1)], False
    pooled = _POOLED_WORKTREE.match(path)
    return (folder[: pooled.end(1)], True) if pooled else None


def slashed(folder: str) -> str:
    """A transcript may come from Windows."""
    return folder.replace("\\", "/").rstrip("/")


def normalise_remote(url: str) -> str:
    """`host/owner/repo`, whatever the protocol, credentials, port or suffix."""
    bare = re.sub(r"^(?:[a-z+]+://)?(?:[^/]*@)?", "", url.strip(), flags=re.IGNORECASE)
    bare = re.sub(r"^([^/:]+):(?:\d+/)?/*", r"\1/", bare)
    return bare.rstrip("/").removesuffix(".git").lower()


def _remote_url(config: str) -> str | None:
    urls = dict(re.findall(r'\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', config, flags=re.MULTILINE))
    return urls.get("origin") or next(iter(urls.values()), None)
