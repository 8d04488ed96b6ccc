"""The timeline, past beliefs and checkpoints."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from memory_assets.api.base import Facade
from memory_assets.checkpoints import Checkpoint, find_checkpoints
from memory_assets.errors import InvalidInputError, NotFoundError
from memory_assets.review.scopes import resolve_scope
from memory_assets.search import Audience
from memory_assets.search.words import printable
from memory_assets.timeline import DEFAULT_BUDGET, Timeline, Window, build_timeline
from memory_assets.timeline.beliefs import Belief, beliefs_on


class Recalling(Facade):
    def timeline(
        self,
        since: date | str | None = None,
        until: date | str | None = None,
        *,
        topic: str | None = None,
        workspace: str | None = None,
        budget: int = DEFAULT_BUDGET,
        audience: Audience = "owner",
    ) -> Timeline:
        """What happened between two days, both included, in at most `budget` characters of `text`.

        A day may be typed: `2026-03-14`, `yesterday`, or a length such as `7d`, counted back from the last day.
        The default is the past week, or with a `topic` the whole history. With `audience="agent"` there are no
        private memories, and history only from the sources that are open to agents, masked.
        """
        window = Window.checked(since, until, topic, self._workspace_named(workspace), self._store.today())
        return build_timeline(self._store, window, budget, audience)

    def checkpoints(
        self,
        query: str = "",
        k: int = 5,
        *,
        files: str | Path | Iterable[str | Path] = (),
        workspace: str | None = None,
        audience: Audience = "owner",
    ) -> list[Checkpoint]:
        """The `k` best points to take a task up from, one for each agent session.

        `files` are files or folders that the task concerns, as whole paths or any part of one. With
        `audience="agent"`, text comes only from the sources that are open to agents, masked.
        """
        paths = [str(files)] if isinstance(files, str | Path) else [str(path) for path in files]
        return find_checkpoints(self._store, query, k, paths, self._workspace_named(workspace), audience)

    def beliefs(self, as_of: date, scope: str | None = None) -> list[Belief]:
        """The memories that held at the end of a day, of one scope or of all. For the owner only."""
        if not isinstance(as_of, date):
            raise InvalidInputError(f"{as_of!r} is not a day.", "Pass a `datetime.date`.")
        day, zone, today = date.fromordinal(as_of.toordinal()), self._store.zone, self._store.today()
        with self._store.read() as db:
            return beliefs_on(db, day, resolve_scope(db, scope) if scope else None, zone, today)

    def _workspace_named(self, typed: str | None) -> str | None:
        if not typed:
            return None
        with self._store.read() as db:
            name: str | None = db.value(
                "select coalesce(merged_into, name) from workspaces where name = $name",
                name=printable(typed).lower().removeprefix("workspace:"),
            )
        if not name:
            raise NotFoundError(f"There is no workspace {typed!r}.", "`memory workspaces` lists them.")
        return name
