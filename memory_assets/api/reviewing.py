"""The queue, and decisions on it."""

from collections.abc import Mapping, Sequence

from memory_assets.api.syncing import Syncing
from memory_assets.errors import InvalidInputError
from memory_assets.models import USER_SCOPE
from memory_assets.review import candidates, decisions, typed_text
from memory_assets.review.candidates import Candidate, QueueFilter
from memory_assets.review.decisions import Action, Outcome
from memory_assets.review.scopes import known_scopes, resolve_scope

Ids = str | Sequence[str]
Versions = Mapping[str, str] | None
"""The `version` that the caller saw of each candidate, by id. A decision on one that has changed is refused."""


class Reviewing(Syncing):
    def queue(self, where: QueueFilter | None = None, *, limit: int | None = None, offset: int = 0) -> list[Candidate]:
        """Candidates, best first; by default the pending ones."""
        with self._store.read() as db:
            return candidates.list_candidates(db, self._resolved(where), limit, offset)

    def count(self, where: QueueFilter | None = None) -> int:
        with self._store.read() as db:
            return candidates.count_candidates(db, self._resolved(where))

    def candidate(self, id: str) -> Candidate:
        with self._store.read() as db:
            return candidates.find_candidates(db, [id])[0]

    def scopes(self) -> list[str]:
        with self._store.read() as db:
            return known_scopes(db)

    def approve(self, ids: Ids, *, scope: str | None = None, versions: Versions = None) -> Outcome:
        """Approve candidates, or move memories to another scope. One call undoes as one step."""
        return self._decide("approve", ids, scope, versions)

    def reject(self, ids: Ids, *, versions: Versions = None) -> Outcome:
        return self._decide("reject", ids, None, versions)

    def forget(self, ids: Ids, *, versions: Versions = None) -> Outcome:
        """Withdraw memories. Like rejected claims, they are not proposed again."""
        return self._decide("forget", ids, None, versions)

    def correct(self, id: str, text: str, *, scope: str | None = None, versions: Versions = None) -> Outcome:
        """Approve a candidate, or change a memory, in the owner's own wording."""
        with self._store.write() as db:
            found = candidates.find_candidates(db, [id])
            decisions.require_versions(found, versions or {})
            outcome = typed_text.correct(self._store, found[0], text, resolve_scope(db, scope) if scope else None)
        return self._follow(outcome)

    def undo(self, id: str | None = None, *, versions: Versions = None) -> Outcome:
        """Undo a candidate's latest decision, a batch, or by default the owner's last step."""
        with self._store.write() as db:
            decisions.require_versions(candidates.find_candidates(db, list(versions or ())), versions or {})
            outcome = decisions.undo(db, id)
        return self._follow(outcome)

    def remember(self, text: str, *, scope: str = USER_SCOPE, type: str = "fact") -> Outcome:
        """Add a memory in the owner's own words, approved at once."""
        with self._store.write() as db:
            outcome = typed_text.remember(self._store, text, resolve_scope(db, scope), type)
        return self._follow(outcome)

    def propose(
        self,
        text: str,
        *,
        author: str,
        locator: str = "",
        scope: str = USER_SCOPE,
        type: str = "fact",
        origin: str = "api",
    ) -> Candidate:
        """Queue a claim from another program or an agent. If it restates a decided claim, that one is returned."""
        from memory_assets.review.queue import refresh_queue

        store = self._store
        with store.write() as db:
            scope = resolve_scope(db, scope)
            claim_id = typed_text.propose(
                store, text, origin=origin, author=author, locator=locator or author, scope=scope, type_=type
            )
        with store.lock("queue"):
            refresh_queue(store, may_approve=False)
            with store.read() as db:
                return self.candidate(db.value("select candidate_id from evidence where claim_id = $id", id=claim_id))

    def _decide(self, action: Action, ids: Ids, scope: str | None, versions: Versions) -> Outcome:
        with self._store.write() as db:
            found = candidates.find_candidates(db, [ids] if isinstance(ids, str) else ids)
            decisions.require_versions(found, versions or {})
            for candidate in found:
                if action == "forget" and candidate.status == "pending":
                    raise InvalidInputError(f"{candidate.id[:8]} is pending, not a memory.", "Reject it instead.")
            outcome = decisions.decide(db, action, found, scope=resolve_scope(db, scope) if scope else None)
        return self._follow(outcome)

    def _follow(self, outcome: Outcome) -> Outcome:
        if outcome.withdrew:
            from memory_assets.sync.stages import publish_files

            publish_files(self._store)
        if outcome.decisions and self._publishes:
            self.publish()
        return outcome

    def _resolved(self, where: QueueFilter | None) -> QueueFilter:
        if where is None or where.scope is None:
            return where or QueueFilter()
        with self._store.read() as db:
            return where.model_copy(update={"scope": resolve_scope(db, where.scope)})
