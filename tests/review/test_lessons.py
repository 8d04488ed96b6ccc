"""A lesson's way through the queue, whichever miner found it."""

import pytest

from memory_assets import QueueFilter
from memory_assets.lessons.records import Lesson, Sighting, replace_lessons
from memory_assets.review.queue import refresh_queue

ASKED = ["open it as a draft", "make that a draft PR", "as a draft please", "only a draft PR for now"]
WORDING = 'I keep asking: "open it as a draft".'


@pytest.fixture
def sightings(home):
    home.say(*ASKED)
    home.run_stages("raw_events")
    with home.store.read() as db:
        ids = db.pairs("select text, id from events")
    return [Sighting(event_id=ids[text], quote=text) for text in ASKED]


def mine(home, sightings, key="draft", text=WORDING):
    lesson = Lesson(key=key, text=text, scope="user", confidence=0.99, reasoning="Asked often.", sightings=sightings)
    with home.store.write() as db:
        replace_lessons(db, "habit", [lesson])
    refresh_queue(home.store)
    return home.memory.queue(QueueFilter(status=None, type="habit"))


def test_a_lesson_waits_for_review_however_confident_and_cites_only_what_was_said(home, sightings):
    invented = Sighting(event_id=sightings[3].event_id, quote="never said")
    (card,) = mine(home, [invented, *sightings[:3]])

    assert (card.status, card.origin, card.quote, card.times_said) == ("pending", "repeated", ASKED[0], 3)
    assert [evidence.quote for evidence in home.memory.why(card.id).evidence] == ASKED[:3]
    assert mine(home, [invented]) == []


@pytest.mark.parametrize(("action", "status"), [("approve", "approved"), ("reject", "rejected")])
@pytest.mark.parametrize("key", ["draft", "another"])
def test_a_decision_and_its_wording_last_as_evidence_grows(home, sightings, action, status, key):
    (card,) = mine(home, sightings[:3])
    getattr(home.memory, action)(card.id)

    (grown,) = mine(home, sightings[::-1], key, 'I keep asking: "only a draft PR for now".')

    assert (grown.id, grown.status, grown.text, grown.times_said) == (card.id, status, WORDING, 4)
