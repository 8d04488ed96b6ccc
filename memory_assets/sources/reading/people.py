"""The people of a format that knows them by ids."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Person(NamedTuple):
    handle: str
    name: str
    aliases: tuple[str, ...]
    """What else they might call themselves: a user name, an address."""


def handles_of(people: Iterable[Person], names: Sequence[str]) -> list[str]:
    """The handle of each name that only one person goes by. A namesake's words must not become the owner's."""
    bearers: dict[str, set[str]] = {name.strip().removeprefix("@").casefold(): set() for name in names}
    for person in people if bearers else ():
        for name in filter(None, (person.name, *person.aliases)):
            bearers.get(name.casefold(), set()).add(person.handle)
    return sorted({handles.pop() for handles in bearers.values() if len(handles) == 1})
