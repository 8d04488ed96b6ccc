import pytest

from memory_assets.extraction.local.engine import LocalEngine
from memory_assets.extraction.models import Conversation, Message


@pytest.fixture
def find():
    """The claims in one message of the owner's."""

    def find(text, channel="agent", title=None, **fields):
        message = Message(**{"id": "m1", "role": "owner", "text": text, **fields})
        return LocalEngine().find(Conversation(id="c1", messages=(message,), channel=channel, title=title))

    return find
