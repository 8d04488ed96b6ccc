"""Claims and verdicts that could bear on each other. Each family is folded on its own, and only when it has changed."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from memory_assets.models import normalise
from memory_assets.store import Row


@dataclass(slots=True)
class Family:
    fingerprint: int
    """Changes whenever anything does that its cards are made from."""
    claim_ids: list[str] = field(default_factory=list)
    verdicts: list[Row] = field(default_factory=list)


def find_families(claims: list[Row], verdicts: list[Row], restatements: list[Row], salt: int) -> list[Family]:
    """Those that hold a claim. Each row has a `fingerprint`, and `salt` stands for the settings."""
    joins = _Joins()
    for pair in restatements:
        joins.join(normalise(pair["text"]), normalise(pair["other"]))
    for verdict in verdicts:
        ties = [("event", verdict["identity"]), ("card", verdict["same_as"])]
        joins.join(("card", verdict["candidate_id"]), *map(normalise, verdict["wordings"]), *(t for t in ties if t[1]))
    topics = [normalise(claim["text"]) for claim in claims]
    for claim, topic in zip(claims, topics, strict=True):
        for tie in (("event", claim["identity"]), ("card", claim["id"])):
            if tie in joins:
                joins.join(topic, tie)

    families: dict[Hashable, Family] = defaultdict(lambda: Family(salt))

    def family_with(key: Hashable, member: Row) -> Family:
        family = families[joins.root(key)]
        family.fingerprint = (family.fingerprint + member["fingerprint"]) % 2**64
        return family

    for claim, topic in zip(claims, topics, strict=True):
        family_with(topic, claim).claim_ids.append(claim["id"])
    for verdict in verdicts:
        family_with(("card", verdict["candidate_id"]), verdict).verdicts.append(verdict)
    for pair in restatements:
        family_with(normalise(pair["text"]), pair)
    return [family for family in families.values() if family.claim_ids]


class _Joins(dict[Hashable, Hashable]):
    """Disjoint sets, as the parent of each key that has been joined."""

    def join(self, first: Hashable, *others: Hashable) -> None:
        root = self.root(first)
        for key in (root, *others):
            self[self.root(key)] = root

    def root(self, key: Hashable) -> Hashable:
        while (parent := self.get(key, key)) != key:
            self[key] = key = self[parent]
        return key
