"""What a source makes of a path, in the terms that the tests of notes and messages ask about."""

from collections import Counter

from memory_assets.models import Event, Problem, Skipped


class Outcome:
    def __init__(self, kind, root):
        records = [record for file in kind.files(root) for record in kind.read(root, file)]
        self.events = [record for record in records if isinstance(record, Event) and not record.withdrawn]
        self.withdrawn = [record.external_id for record in records if getattr(record, "withdrawn", False)]
        self.problems = [record for record in records if isinstance(record, Problem)]
        self.skipped = Counter()
        for record in records:
            if isinstance(record, Skipped):
                self.skipped[record.reason] += record.count

    @property
    def event(self):
        (event,) = self.events
        return event

    @property
    def texts(self):
        return [event.text for event in self.events]


def own(event):
    """The author's own prose, on one line."""
    pieces = (event.text[start:end] for kind, start, end in event.spans if kind == "own")
    return " ".join(" ".join(pieces).split())


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root
