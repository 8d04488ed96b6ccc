import pytest

from memory_assets.review.queue import refresh_queue
from memory_assets.synthesis.upkeep import propose_syntheses
from tests.llm_server import LlmServer


@pytest.fixture
def remember(home):
    """Add memories and return their ids."""

    def add(*texts, **options):
        return [home.memory.remember(text, **options).decisions[0].candidate_id for text in texts]

    return add


@pytest.fixture
def pending(home):
    """Refresh the queue, as a sync does, and return it."""

    def refreshed():
        propose_syntheses(home.store)
        refresh_queue(home.store)
        return home.memory.queue()

    return refreshed


@pytest.fixture
def llm(home):
    with LlmServer() as server:
        server.configure(home.path)
        yield server
