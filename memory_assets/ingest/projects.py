"""Which keys are surely one project. A wrong join would give one project's rules to another, so doubt keeps apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from memory_assets.ingest.places import Place
from memory_assets.workspaces import (
    Repository,
    first_commit,
    is_home,
    is_remote,
    repository_at,
    slashed,
    workspace_key,
    workspace_name,
    worktree_root,
)

_TRUNKS = frozenset({"main", "master", "trunk", "develop", "dev"})
_ENOUGH_FILES = 10
"""Two checkouts of one project in which this many files were touched have one in common."""


@dataclass(eq=False)
class Project:
    keys: set[str]
    places: list[Place] = field(default_factory=list)
    repositories: list[Repository] = field(default_factory=list)
    """Those that are on this machine now."""

    @property
    def remotes(self) -> set[str]:
        return set(filter(is_remote, self.keys))

    @property
    def sessions(self) -> int:
        return sum(place.sessions for place in self.places)

    @property
    def files(self) -> set[str]:
        return {file for place in self.places if place.sessions for file in place.files}

    @property
    def is_repository(self) -> bool:
        return bool(self.repositories or self.remotes or any(p.sessions and p.branches for p in self.places))

    def differs_from(self, other: "Project") -> bool:
        """Each has a remote of its own, or a repository of its own on this machine."""
        return bool((self.remotes and other.remotes) or (self.repositories and other.repositories))


class Projects:
    """Every key, grouped by the evidence, strongest first. What `names` has joined stays joined."""

    def __init__(
        self,
        names: dict[str, str],
        places: Sequence[Place],
        shown: Sequence[tuple[str, list[str]]],
        apart: Sequence[tuple[str, str]],
    ) -> None:
        self._of: dict[str, Project] = {}
        self._apart = apart
        self._at: dict[str, list[Place]] = defaultdict(list)
        self._votes: Counter[str] = Counter()
        self._parts: set[str] = set()
        """Subfolders and worktrees, which give no name to a project."""
        first_keys: dict[str, str] = {}
        for key, name in names.items():
            self._unite(first_keys.setdefault(name, key), key)
        for place in places:
            self.of(place.key).places.append(place)
            self._at[slashed(place.folder)].append(place)
            self._votes[place.key] += place.sessions
        self._follow_disk(names)
        self._follow_remotes(shown)
        loose = [place for place in places if place.key == place.folder]
        pools = self._follow_layouts(loose)
        for place in loose:
            if owner := self._same_folder(place) or self._parent(place) or self._sibling(place):
                self._adopt(owner, place.key)
        self._follow_pools(pools)

    def __iter__(self) -> Iterator[Project]:
        """The busiest first."""
        return iter(sorted(set(self._of.values()), key=lambda project: (-project.sessions, min(project.keys))))

    def of(self, key: str) -> Project:
        if key not in self._of:
            self._of[key] = Project({key})
        return self._of[key]

    def namesakes(self, project: Project) -> list[str]:
        """The keys that the owner would expect the project to be named after, the likeliest first."""
        current = {repository.key for repository in project.repositories}
        keys = {key for key in project.keys if not first_commit(key)}
        return sorted(
            keys - self._parts or keys or project.keys,
            key=lambda key: (key not in current, not is_remote(key), -self._votes[key], key),
        )

    def are_kept_apart(self, one: Project, other: Project) -> bool:
        return any({self._of.get(a), self._of.get(b)} == {one, other} for a, b in self._apart)

    def _follow_disk(self, names: dict[str, str]) -> None:
        """Recognise the repositories that lie where sessions ran, whatever their keys were then."""
        folders = {place.folder for at in self._at.values() for place in at}
        folders |= {key.removesuffix(".git") for key in names if not is_remote(key) and not first_commit(key)}
        found = {folder: repository for folder in sorted(folders) if (repository := repository_at(folder))}
        recorded = {(key.partition("@")[2], name) for key, name in names.items() if first_commit(key)}
        for repository in {repository.directory: repository for repository in found.values()}.values():
            if (repository.directory, names.get(repository.key)) not in recorded:
                for key in filter(None, [*repository.earlier_keys(names), repository.commit_key()]):
                    self._join(repository.key, key)
            if origin := repository.cloned_from and repository_at(repository.cloned_from):
                self._join(repository.key, origin.key)
            self.of(repository.key).repositories.append(repository)
            for folder in repository.worktrees():
                found.setdefault(folder, repository)
        for folder, repository in found.items():
            if folder in self._of:
                self._adopt(repository.key, folder)

    def _follow_remotes(self, shown: Sequence[tuple[str, list[str]]]) -> None:
        """Remotes of one session in one folder are one project: a fork and its origin, or an old name and a new."""
        by_key: dict[str, list[str]] = defaultdict(list)
        for key, remotes in shown:
            if not is_remote(key) or key in remotes:
                self._votes.update(remotes)
                by_key[key] += remotes
                for one, other in pairwise(remotes):
                    self._join(one, other)
        for key, remotes in by_key.items():
            # A scratch folder may have held one project after another.
            if len({self.of(remote) for remote in remotes}) == 1 and not self.of(key).differs_from(self.of(remotes[0])):
                self._join(remotes[0], key)

    def _follow_layouts(self, loose: Iterable[Place]) -> list[str]:
        """Join worktrees to what their paths name, and return the pools among those."""
        pools = set()
        for place in loose:
            if found := worktree_root(place.folder):
                root, is_pool = found
                owner = (
                    self._only(known.key for known in self._at.get(slashed(root), ())) or workspace_key(root) or root
                )
                self._adopt(owner, place.key)
                pools |= {root} if is_pool and owner == root else set()
        return sorted(pools)

    def _follow_pools(self, pools: list[str]) -> None:
        """A pool belongs to the repository of its name, if there is only one."""
        roots = [key for key in self._of.keys() - self._parts - set(pools) if self.of(key).is_repository]
        for pool in pools:
            project, name = self.of(pool), workspace_name(pool)
            owner = self._only(key for key in roots if workspace_name(key) == name)
            if owner and not project.differs_from(self.of(owner)):
                ours, theirs = project.files, self.of(owner).files
                if ours & theirs or min(len(ours), len(theirs)) < _ENOUGH_FILES:
                    self._join(owner, pool)

    def _same_folder(self, place: Place) -> str | None:
        """One tool records the remote and another does not, or the folder was still there when it was first read."""
        return self._only(other.key for other in self._at[slashed(place.folder)] if other.key != place.key)

    def _parent(self, place: Place) -> str | None:
        path = slashed(place.folder)
        while (path := path.rpartition("/")[0]) and not is_home(path):
            if owner := self._only(other.key for other in self._at.get(path, ())):
                if self.of(owner).is_repository:
                    # With a remote that its parent never showed, it may be a repository inside another.
                    is_own = place.sessions and self.of(place.key).remotes - self.of(owner).remotes
                    return None if is_own else owner
                if self.of(owner).sessions:
                    return None if self._holds_projects(path) else owner
        return None

    def _holds_projects(self, path: str) -> bool:
        """As `~/code` does. The subfolders of a project that is not under git are only walked into."""
        below = (place for folder, at in self._at.items() if folder.startswith(f"{path}/") for place in at)
        return any(place.sessions or self.of(place.key).is_repository for place in below)

    def _sibling(self, place: Place) -> str | None:
        """`shop-tax`, on the branch `tax` or `fix/tax`, is a worktree of the repository `shop` beside it."""
        path = slashed(place.folder)
        for branch in sorted(place.branches - _TRUNKS):
            for ending in (branch.replace("/", "-"), branch.rpartition("/")[2]):
                if found := re.fullmatch(rf"(.+[^/._-])[._-]+{re.escape(ending)}", path, re.IGNORECASE):
                    on_disk = repository_at(found[1])
                    owner = self._only(other.key for other in self._at.get(found[1], ()))
                    if owner and self.of(owner).is_repository:
                        return owner
                    if on_disk and slashed(on_disk.root) == found[1]:
                        return on_disk.key
        return None

    def _only(self, keys: Iterable[str]) -> str | None:
        """One of these keys, if they all belong to one project."""
        by_project = {self.of(key): key for key in list(keys)}
        return next(iter(by_project.values())) if len(by_project) == 1 else None

    def _adopt(self, owner: str, part: str) -> None:
        if self.of(owner) is self.of(part) or not self.of(owner).differs_from(self.of(part)):
            self._join(owner, part)
        roots = {repository.root for repository in self.of(owner).repositories}
        if self.of(owner) is self.of(part) and part != owner and part not in roots:
            self._parts.add(part)

    def _join(self, one: str, other: str) -> None:
        if not self.are_kept_apart(self.of(one), self.of(other)):
            self._unite(one, other)

    def _unite(self, one: str, other: str) -> None:
        smaller, larger = sorted((self.of(one), self.of(other)), key=lambda project: len(project.keys))
        if smaller is not larger:
            larger.keys |= smaller.keys
            larger.places += smaller.places
            larger.repositories += smaller.repositories
            self._of.update(dict.fromkeys(smaller.keys, larger))
