"""One Letta agent's archival memory: a passage for each memory of the chosen categories."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from memory_assets.config import LettaSettings
from memory_assets.errors import UnavailableError
from memory_assets.models import digest
from memory_assets.publish.bridges.mirror import Bridge
from memory_assets.publish.bridges.remote import TIMEOUT_SECONDS, Entry

if TYPE_CHECKING:
    from letta_client import Letta

_PAGE_SIZE = 100


def letta_bridge(settings: LettaSettings) -> Bridge:
    return Bridge(
        name="letta",
        # An agent's id is unique, so its server may move without its passages being sent again.
        target=digest(settings.agent_id),
        wording=lambda memory: memory["text"] if memory["category"] in settings.categories else None,
        connect=lambda: _connect(settings),
    )


class _Archive:
    queues = False

    def __init__(self, client: "Letta", agent_id: str) -> None:
        self._passages, self._agent_id = client.agents.passages, agent_id

    def find(self, memory_id: str) -> dict[str, str]:
        return {id_: tags.get("digest", "") for id_, tags in self._tags.items() if tags.get("memory") == memory_id}

    def put(self, entry: Entry, replacing: Sequence[str]) -> list[str]:
        # A passage cannot be edited. The old one goes first, so that the two wordings never stand side by side.
        for remote_id in replacing:
            self.delete(remote_id)
        labels = {name: entry.provenance[name] for name in ("scope", "category")}
        tags = [
            f"{name}:{value}" for name, value in {"memory": entry.memory_id, "digest": entry.digest, **labels}.items()
        ]
        created = self._passages.create(self._agent_id, text=entry.text, tags=["memory-assets", *tags])
        return [passage.id for passage in created if passage.id]

    def delete(self, remote_id: str) -> None:
        from letta_client import NotFoundError

        with suppress(NotFoundError):
            self._passages.delete(remote_id, agent_id=self._agent_id)

    @cached_property
    def _tags(self) -> dict[str, dict[str, str]]:
        """The `name:value` tags of each of the agent's passages, by its id."""
        from letta_client import omit

        found: dict[str, dict[str, str]] = {}
        while True:
            page = self._passages.list(self._agent_id, after=next(reversed(found), omit), limit=_PAGE_SIZE)
            new = {p.id: dict(tag.partition(":")[::2] for tag in p.tags or ()) for p in page if p.id}
            if new.keys() <= found.keys():
                return found
            found |= new


@contextmanager
def _connect(settings: LettaSettings) -> Iterator[_Archive]:
    try:
        from letta_client import Letta
    except ImportError:
        raise UnavailableError("letta-client is not installed.", "Install `memory-assets[letta]`.") from None

    # The client's own retries would repeat a `create` whose reply was lost.
    with Letta(base_url=settings.base_url, timeout=TIMEOUT_SECONDS, max_retries=0) as client:
        client.api_key = os.environ.get(settings.api_key_env)
        yield _Archive(client, settings.agent_id)
