"""Fold claims into candidates: into an earlier decision where one matches, else into each other.

The result depends only on the claims and the decisions, not on the order in which they arrived, so a rebuild
arrives at the same queue.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE, digest, normalise
from memory_assets.review.similarity import Neighbours
from memory_assets.review.wording import opposes, restates
from memory_assets.store import Row


@dataclass
class Group:
    """A candidate in the making. Its first claim speaks for it."""

    id: str
    scopes: set[str]
    verdict: Row | None = None
    claims: list[Row] = field(default_factory=list)


def candidate_key(type_: str, text: str, scope: str) -> str:
    return digest(type_, normalise(text), scope)


def fold(claims: list[Row], verdicts: list[Row], near: Neighbours) -> list[Group]:
    """Group rows of `stg_claims`, given the rows of `stg_verdicts` with their `wordings` and event `identity`."""
    index = _Index(verdicts, claims, near)
    for claim in sorted(claims, key=_precedence):
        # A proposal to replace memories is meant to resemble them.
        key = claim["id"] if claim["replaces"] else candidate_key(claim["type"], claim["text"], claim["scope"])
        matches = iter(()) if claim["replaces"] else index.matches(claim)
        known = [index.groups[key]] if key in index.groups else []
        group = next((g for found in (known, matches) for g in found if _is_open_to(g, claim)), None)
        if group is None:
            while key in index.groups:
                key = digest(key, "again")
            group = Group(key, {claim["scope"]})
            index.add(group, () if claim["replaces"] else [claim["text"]])
        group.claims.append(claim)
    return list(index.groups.values())


class _Index:
    def __init__(self, verdicts: list[Row], claims: list[Row], near: Neighbours) -> None:
        self.groups: dict[str, Group] = {}
        self._near = near
        self._by_wording: dict[str, list[Group]] = defaultdict(list)
        self._by_identity: dict[str, list[Group]] = defaultdict(list)
        self._claims_of: dict[str, list[Row]] = defaultdict(list)
        for claim in claims:
            self._claims_of[claim["identity"]].append(claim)
        for verdict in verdicts:
            group = Group(verdict["candidate_id"], {verdict["scope"], verdict["proposed_scope"]}, verdict)
            is_claim = not verdict["is_declined_merge"] and verdict["origin"] != "removal"
            self.add(group, verdict["wordings"] if is_claim else ())
            if is_claim:
                self._by_identity[verdict["identity"]].append(group)

    def add(self, group: Group, wordings: Iterable[str]) -> None:
        self.groups[group.id] = group
        for plain in {normalise(text) for text in wordings}:
            self._by_wording[plain].append(group)

    def matches(self, claim: Row) -> Iterator[Group]:
        """Decided groups before open ones, and within each by wording, then evidence, then meaning."""
        text = claim["text"]
        worded = self._covering(text, claim)
        yield from (group for group in worded if group.verdict)
        yield from (group for group in self._by_identity[claim["identity"]] if self._shares_evidence(claim, group))
        meant = [
            group
            for other, similarity in self._near[text].items()
            if (groups := self._covering(other, claim)) and restates(text, other, similarity)
            for group in groups
        ]
        yield from sorted(worded + meant, key=lambda group: group.verdict is None)

    def _covering(self, text: str, claim: Row) -> list[Group]:
        """What holds in one workspace says nothing of another, but a decision on the user scope covers them all."""
        personal = {USER_SCOPE, PRIVATE_SCOPE}
        return [
            group
            for group in self._by_wording.get(normalise(text), ())
            if claim["scope"] in group.scopes
            or (group.verdict and USER_SCOPE in group.scopes)
            or (claim["scope"] in personal and group.scopes & personal)
        ]

    def _shares_evidence(self, claim: Row, group: Group) -> bool:
        """Whether a new prompt or model has worded a decided claim anew from the same words.

        One sentence can hold two claims. So while the decided wording is still found, the others are its siblings.
        """
        verdict = group.verdict
        if not verdict or not _overlap(claim, verdict):
            return False
        rivals = [other for other in self._claims_of[claim["identity"]] if _overlap(other, verdict)]
        decided = verdict["proposed_text"]
        if still_found := [other for other in rivals if normalise(other["text"]) == normalise(decided)]:
            return claim in still_found  # Whatever its type and scope have become.
        nearest = max(rivals, key=lambda other: (self._near[decided].get(other["text"], 0), other["id"]))
        return claim is nearest or claim["text"] in self._near[decided]


def _overlap(claim: Row, verdict: Row) -> bool:
    """Whether two quotes are the same words. After an edit, a longer sentence may say something else."""
    new, old = normalise(claim["quote"]), normalise(verdict["quote"])
    if claim["event_id"] != verdict["event_id"]:
        return new in old and not opposes(claim["quote"], verdict["quote"])
    return new in old or old in new


def _is_open_to(group: Group, claim: Row) -> bool:
    """Saying something again after it was replaced or had expired is news: the owner may have moved back."""
    verdict = group.verdict
    if not verdict or verdict["status"] == "rejected":
        return True
    if verdict["replaced_at"] and not verdict["merged"] and claim["said_at"] > verdict["replaced_at"]:
        return False
    return not (verdict["expires"] and claim["said_at"].date() > verdict["expires"])


def _precedence(claim: Row) -> tuple[object, ...]:
    """The owner's first clear wording leads, so that a card keeps its id as repeats arrive."""
    return (
        claim["role"] != "owner",
        claim["scope"] == PRIVATE_SCOPE,
        not claim["standalone"],
        claim["said_at"],
        -claim["confidence"],
        claim["id"],
    )
