"""The turns of the agent sessions round some passages: what was asked, the steps, and the reply that ended them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from memory_assets.search.feedback import CORRECTION, THANKS
from memory_assets.search.index.keys import POSITION_BITS, position_of, thread_of
from memory_assets.search.index.reader import Reader, Said

_BEFORE, _AFTER = 20, 150
"""How many passages are read on either side. A turn that runs on beyond them has no known outcome."""
_GO_AHEAD = 40
"""A prompt of fewer characters, such as "yes, do that", has no subject of its own."""


@dataclass
class Turn:
    """Keys of passages. Prompts in a row count as one, since only the last was answered."""

    opening: str = ""
    prompt: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    outcome: list[int] = field(default_factory=list)
    next: "Turn | None" = None

    @property
    def corrects(self) -> bool:
        return bool(re.search(CORRECTION, self.opening))

    @property
    def carries_on(self) -> bool:
        """Whether it is still about the turn before it."""
        return self.corrects or (len(self.opening) < _GO_AHEAD and not re.search(THANKS, self.opening))

    @property
    def is_turned_down(self) -> bool:
        return bool(self.next and self.next.corrects)

    @property
    def answer(self) -> list[int]:
        """The first outcome from here on that the owner did not turn down, or else the last."""
        turn = self
        while turn.is_turned_down and turn.next and turn.next.outcome:
            turn = turn.next
        return turn.outcome


def turns_round(index: Reader, keys: Iterable[int]) -> list[Turn]:
    """In order. A thread in which no assistant speaks has none."""
    windows = _windows(keys)
    said = index.conversation(windows) if windows else {}
    turns = (turn for window in windows for turn in _turns(window, said))
    return [turn for turn in turns if turn.outcome or turn.steps]


def _windows(keys: Iterable[int]) -> list[range]:
    windows: list[range] = []
    for key in sorted(keys):
        start, stop = key - min(position_of(key), _BEFORE), min(key + _AFTER, (thread_of(key) + 1) << POSITION_BITS)
        if windows and start < windows[-1].stop:
            start = windows.pop().start
        windows.append(range(start, stop))
    return windows


def _turns(window: Sequence[int], said: dict[int, Said]) -> Iterator[Turn]:
    turn, speaking = Turn(), None
    for key in window:
        if (passage := said.get(key)) is None:
            break
        if passage.role == "owner":
            if turn.outcome:
                yield turn
                turn.next = Turn()
                turn = turn.next
            turn.opening = turn.opening or passage.opening.lower().replace("’", "'")
            turn.prompt.append(key)
        elif passage.role == "assistant":
            if passage.id != speaking:
                turn.steps, turn.outcome, speaking = turn.steps + turn.outcome, [], passage.id
            turn.outcome.append(key)
    else:
        turn.steps, turn.outcome = turn.steps + turn.outcome, []
    yield turn
