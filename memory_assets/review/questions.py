"""Questions to the LLM that a stage can also do without."""

import time
from collections.abc import Collection

from memory_assets.facets.budget import is_remote
from memory_assets.facets.question import Answer, ask
from memory_assets.models import PRIVATE_SCOPE
from memory_assets.store import Store

PATIENCE_SECONDS = 20


class Questions:
    """The questions of one run. They stop once a model that does not answer has cost enough time."""

    def __init__(self, store: Store) -> None:
        settings = store.settings.extraction.reading
        self.has_model = settings.provider != "local"
        self.is_remote = is_remote(settings)
        self._store = store
        self._wasted = 0.0

    def may_see(self, scope: str) -> bool:
        return self.has_model and not (self.is_remote and scope == PRIVATE_SCOPE)

    def ask(self, prompt: str, text: str, schema: type[Answer], event_ids: Collection[str]) -> Answer | None:
        if not self.has_model or self._wasted > PATIENCE_SECONDS:
            return None
        started = time.monotonic()
        answer = ask(self._store, prompt, text, schema, event_ids)
        if answer is None:
            self._wasted += time.monotonic() - started
        return answer

    def events_behind(self, memory_ids: Collection[str]) -> list[str]:
        """The events that these memories quote or were typed in. A purge finds a cached answer by them."""
        with self._store.read() as db:
            return db.column(
                """select distinct unnest([event_id, coalesce(typed_event_id, event_id)]) from decisions
                   where candidate_id in (select unnest($ids::text[]))""",
                ids=list(memory_ids),
            )
