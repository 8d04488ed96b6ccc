"""Which approved memories a newer claim contradicts. The answer is only ever a proposal to replace them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE
from memory_assets.review.questions import Questions
from memory_assets.review.similarity import Neighbours
from memory_assets.review.single_valued import CHANGE_WORDS, Fact, facts_in
from memory_assets.review.wording import opposes, wording
from memory_assets.store import Row, Store

MOST_JUDGED = 30
"""The model judges this many claims, the newest. Even a cached answer costs a visit to the database."""
_MOST_SHOWN = 6


class Judgement(BaseModel):
    replaces: list[int] = Field(description="The numbers of the memories that can no longer be true.")


def find_replacements(
    store: Store, claims: dict[str, Row], memories: list[Row], near: Neighbours
) -> dict[str, list[str]]:
    """For pending candidates, given as id and leading claim: the ids of the memories that each would replace."""
    lasting = {
        id_: claim
        for id_, claim in claims.items()
        if not claim["replaces"] and not claim["expires"] and claim["role"] != "other"
    }
    return find_contradicted(store, lasting, memories, near)


def find_contradicted(
    store: Store, claims: dict[str, Row], memories: list[Row], near: Neighbours
) -> dict[str, list[str]]:
    """The earlier memories that each claim contradicts: by the model's answer if there is one, else by the rules."""
    if not memories:
        return {}
    index, questions = _Memories(memories), Questions(store)
    found: dict[str, list[str]] = {}
    to_judge = MOST_JUDGED
    for id_, claim in sorted(claims.items(), key=lambda item: (item[1]["said_at"], item[0]), reverse=True):
        close = [memory for memory in index.near(claim, near) if _may_replace(claim, memory)]
        ruled = [memory for memory in index.with_another_value(claim) if _may_replace(claim, memory)]
        ruled += [memory for memory in close if _reverses(claim["text"], memory["text"])]
        if (ruled or close) and to_judge and questions.may_see(claim["scope"]):
            to_judge -= 1
            judged = _judge(questions, claim, [*ruled, *close])
            ruled = ruled if judged is None else judged
        if ruled:
            found[id_] = sorted({memory["id"] for memory in ruled})
    return found


def held_at(memory: Row) -> datetime:
    """The last time that the owner said a memory. Correcting it counts as saying it."""
    moment: datetime = max(memory["last_said_at"], memory["approved_at" if memory["corrected"] else "said_at"])
    return moment


class _Memories:
    def __init__(self, memories: list[Row]) -> None:
        self._by_text: dict[str, list[Row]] = defaultdict(list)
        self._by_attribute: dict[str, list[tuple[Fact, Row]]] = defaultdict(list)
        for memory in memories:
            self._by_text[memory["text"]].append(memory)
            for fact in () if memory["expires"] else facts_in(memory["text"]):
                self._by_attribute[fact.attribute].append((fact, memory))

    def near(self, claim: Row, near: Neighbours) -> Iterator[Row]:
        for text in near.get(claim["text"], ()):
            yield from self._by_text.get(text, ())

    def with_another_value(self, claim: Row) -> Iterator[Row]:
        for fact in facts_in(claim["text"]) if self._by_attribute else ():
            yield from (memory for held, memory in self._by_attribute[fact.attribute] if fact.conflicts_with(held))


def _may_replace(claim: Row, memory: Row) -> bool:
    """A card shows what it replaces, so only a private claim may replace a private memory."""
    if claim["scope"] != memory["scope"] and (claim["scope"], memory["scope"]) != (PRIVATE_SCOPE, USER_SCOPE):
        return False
    since = held_at(memory)
    # "I moved to Porto in 2009" is no news, however lately it was said.
    years = re.findall(r"\bin (?:\w+ )?((?:19|20)\d\d)\b", claim["text"])
    return claim["said_at"] > since and all(int(year) >= since.year for year in years)


def _reverses(text: str, other: str) -> bool:
    """Tea over coffee opposes coffee over juice, but each is about something that the other is not."""
    if not opposes(text, other):
        return False
    a, b = ((each.chosen | each.passed_over) - CHANGE_WORDS for each in (wording(text), wording(other)))
    return a <= b or b <= a


def _judge(questions: Questions, claim: Row, suspects: list[Row]) -> list[Row] | None:
    shown = list({memory["id"]: memory for memory in suspects}.values())[:_MOST_SHOWN]
    listed = (f"{number}. {memory['text']}" for number, memory in enumerate(shown, 1))
    text = "\n".join([f"New claim: {claim['text']}", "", "Memories:", *listed])
    event_ids = [claim["event_id"], *questions.events_behind([claim["id"], *(memory["id"] for memory in shown)])]
    answer = questions.ask("contradiction-v1", text, Judgement, event_ids)
    if answer is None:
        return None
    return [memory for number, memory in enumerate(shown, 1) if number in answer.replaces]
