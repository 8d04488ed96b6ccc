"""What the exports of chat products share: an array of conversations in `conversations.json`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from memory_assets.errors import InvalidInputError
from memory_assets.models import Problem
from memory_assets.sources.kind import Record
from memory_assets.sources.reading.archive import Member
from memory_assets.sources.reading.conversation import Conversation, tally
from memory_assets.sources.reading.failures import problem
from memory_assets.sources.reading.fields import Object
from memory_assets.sources.reading.layout import Layout, objects

_NAME = re.compile(r"conversations(?:[-_ ].*)?\.jsonl?")


def chat_export(recognises: Callable[[Object], bool], convert: Callable[[Object], Conversation]) -> Layout:
    """`convert` reads one conversation, and raises `InvalidInputError` for what is not one."""

    def read(member: Member) -> Iterator[Record]:
        skipped: Counter[str] = Counter()
        for record in objects(member):
            if isinstance(record, Problem):
                yield record
                continue
            try:
                conversation = convert(record.value)
            except InvalidInputError as error:
                yield problem(error, record.line)
            else:
                conversation.revise(record.value.get("update_time") or record.value.get("updated_at"))
                yield from conversation.events()
                yield from conversation.problems
                skipped += conversation.skipped
        yield from tally(skipped)

    return Layout(_holds_conversations, recognises, read)


def _holds_conversations(path: PurePosixPath) -> bool:
    return _NAME.fullmatch(path.name) is not None
