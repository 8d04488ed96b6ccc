"""Random sequences of ingest, edit, decide, undo, purge and rebuild, checked against the six promises."""

import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from memory_assets import QueueFilter
from memory_assets.api import syncs
from memory_assets.review.queue import refresh_queue
from memory_assets.store.checks import failing_now
from tests.homes import ScratchHome

# Each claim has a word of its own, and ways to say it.
CLAIMS = {
    "Leeds": ["I live in Leeds.", "I'm living in Leeds."],
    "cats": ["I am allergic to cats.", "I'm really allergic to cats."],
    "nurse": ["My brother Tom is a nurse."],
    "pnpm": ["We use pnpm in this repo.", "We always use pnpm in this repo."],
}
HEARSAY = "I was born in Ushuaia."
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz123"
sentences = st.sampled_from([wording for wordings in CLAIMS.values() for wording in wordings])


def word_of(text):
    return next(word for word in CLAIMS if word in text)


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.home = ScratchHome(self.folder)
        # The same stages without Dagster's bookkeeping, which the soak covers.
        self.patch = patch.object(syncs, "run", lambda *_, **__: self.home.run_stages() and [])
        self.patch.start()
        self.log = []  # The model: (word, approved text or None, scope), oldest first.
        self.purged = set()

    def teardown(self):
        self.patch.stop()
        shutil.rmtree(self.folder)

    @property
    def decided(self):
        return {word: (text, scope) for word, text, scope in self.log}

    def cards(self):
        return self.home.memory.queue(QueueFilter(status=None))

    @initialize(first=st.lists(sentences, min_size=2, max_size=4))
    def start(self, first):
        self.home.say(HEARSAY, role="other")
        self.home.say(f"the token is {TOKEN}")
        self.edit(first)

    @rule(sentence=sentences, day=st.integers(1, 28))
    def ingest(self, sentence, day):
        if word_of(sentence) not in self.purged:
            self.home.say(sentence, ts=f"2026-02-{day:02}T12:00:00Z")
            self.home.run_stages()

    @rule(paragraphs=st.lists(sentences, max_size=3))
    def edit(self, paragraphs):
        kept = [text for text in paragraphs if word_of(text) not in self.purged]
        self.home.note("2026-03-01.md", "\n\n".join([f"> {HEARSAY}", *kept]))
        self.home.run_stages()

    @precondition(lambda self: self.cards())
    @rule(pick=st.integers(0, 9), action=st.sampled_from(["approve", "private", "reject", "correct"]))
    def decide(self, pick, action):
        cards, memory = sorted(self.cards(), key=lambda card: card.id), self.home.memory
        card = cards[pick % len(cards)]
        word, text, scope = word_of(card.text), card.text, "private" if action == "private" else card.scope
        if action == "reject":
            outcome, text = memory.reject(card.id), None
        elif action == "correct":
            text = f"As to {word}, see my note {pick}."
            outcome = memory.correct(card.id, text)
        else:
            outcome = memory.approve(card.id, scope=scope)
        self.log += [(word, text, scope)] * len(outcome.decisions)

    @precondition(lambda self: self.log)
    @rule()
    def undo(self):
        self.home.memory.undo()
        self.log.pop()
        refresh_queue(self.home.store)

    @rule(word=st.sampled_from(sorted(CLAIMS)))
    def purge(self, word):
        cited = self.home.memory.sql(
            "select distinct proposed_text, e.text from decisions join events e on e.id = event_id"
        )
        self.home.memory.purge(matching=word, erase=True)
        # A memory goes with the event that it cites, even if the word was elsewhere in that note.
        gone = {word} | {word_of(row["proposed_text"]) for row in cited if word in row["text"]}
        self.log = [entry for entry in self.log if entry[0] not in gone]
        self.purged.add(word)

    @rule()
    def rebuild(self):
        self.home.run_stages()
        before = self.home.snapshot()
        self.home.memory.rebuild()
        assert self.home.snapshot() == before

    @invariant()
    def only_what_is_approved_is_published_and_decisions_last(self):
        approved = {(text, scope) for text, scope in self.decided.values() if text}
        assert {(memory.text, memory.scope) for memory in self.home.memory.memories()} == approved
        assert [text for text in self.home.pending() if word_of(text) in self.decided] == []
        for path in (self.home.path / "memory").rglob("*.md"):
            said = {word for word in CLAIMS if word in path.read_text()}
            assert said <= {word_of(text) for text, scope in approved if scope == path.parent.name}

    @invariant()
    def every_claim_quotes_the_owner(self):
        for card in self.cards():
            (event,) = self.home.memory.sql(f"select role, text from events where id = '{card.event_id}'")
            assert (event["role"], card.quote in event["text"], HEARSAY in card.quote) == ("owner", True, False)
        with self.home.store.read() as db:
            assert failing_now(db) == {}

    @invariant()
    def secrets_and_purged_text_are_not_stored(self):
        stored = " ".join(self.home.column("select text from event_log union all select text from decisions"))
        assert [word for word in (TOKEN, *self.purged) if word in stored] == []


TestPromises = Promises.TestCase
TestPromises.settings = settings(
    max_examples=4,
    stateful_step_count=14,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
