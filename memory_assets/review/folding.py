"""Fold claims into candidates: into an earlier decision where one surely says the same, else into each other.

The result depends only on the claims and the decisions, not on the order in which they arrived, so a rebuild
arrives at the same queue.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from memory_assets.models import PRIVATE_SCOPE, USER_SCOPE, digest, normalise
from memory_assets.review.wording import keywords, spelling
from memory_assets.store import Row

Restatements = Mapping[str, Collection[str]]
"""For a text, the others that surely say the same."""


@dataclass
class Group:
    """A candidate in the making. Its first claim speaks for it."""

    id: str
    scopes: set[str]
    verdict: Row | None = None
    claims: list[Row] = field(default_factory=list)
    same_as: "Group | None" = None
    """The memory that takes its claims, by the owner's word."""


def free_id(type_: str, text: str, scope: str, taken: Container[str] = ()) -> str:
    id_ = digest(type_, normalise(text), scope)
    while id_ in taken:
        id_ = digest(id_, "again")
    return id_


def fold(claims: list[Row], verdicts: list[Row], restatements: Restatements, zone: ZoneInfo) -> list[Group]:
    """Group rows of `stg_claims`, given those of `stg_fold_verdicts`. Only groups that hold a claim are returned."""
    index = _Index(verdicts, claims, restatements)
    for claim in sorted(claims, key=_precedence):
        if claim["replaces"]:
            # A proposal to replace memories is meant to resemble them.
            group = index.groups.setdefault(claim["id"], Group(claim["id"], {claim["scope"]}))
        elif match := next((g for g in index.matches(claim) if _is_open_to(g.same_as or g, claim, zone)), None):
            group = match.same_as or match
        else:
            group = Group(free_id(claim["type"], claim["text"], claim["scope"], index.groups), {claim["scope"]})
            index.add(group, [claim["text"]])
        group.claims.append(claim)
    return [group for group in index.groups.values() if group.claims]


class _Index:
    def __init__(self, verdicts: list[Row], claims: list[Row], restatements: Restatements) -> None:
        self.groups: dict[str, Group] = {}
        self._restatements = restatements
        self._by_spelling: dict[tuple[str, ...], list[Group]] = defaultdict(list)
        self._by_claim: dict[str, list[Group]] = defaultdict(list)
        claims_of: dict[str, list[Row]] = defaultdict(list)
        for claim in claims:
            claims_of[claim["identity"]].append(claim)
        for verdict in sorted(verdicts, key=lambda verdict: verdict["same_as"] is not None):
            group = Group(verdict["candidate_id"], {verdict["scope"], verdict["proposed_scope"]}, verdict)
            group.same_as = self.groups.get(verdict["same_as"])
            anew = _worded_anew(verdict, claims_of[verdict["identity"]]) if verdict["is_claim"] else []
            self.add(group, [*verdict["wordings"], *(claim["text"] for claim in anew)] if verdict["is_claim"] else ())
            for claim in anew:
                self._by_claim[claim["id"]].append(group)

    def add(self, group: Group, wordings: Iterable[str]) -> None:
        self.groups[group.id] = group
        for spelt in {spelling(text) for text in wordings}:
            self._by_spelling[spelt].append(group)

    def matches(self, claim: Row) -> Iterator[Group]:
        """Decided groups before open ones, and within each by spelling, then evidence, then meaning."""
        text, own_id = claim["text"], free_id(claim["type"], claim["text"], claim["scope"])
        spelt = self._covering(text, claim)
        # A memory that reads so now comes before one that was corrected away from it.
        decided = [(spelling(g.verdict["text"]) != spelling(text), g.id != own_id, g) for g in spelt if g.verdict]
        yield from (group for *_, group in sorted(decided, key=lambda entry: entry[:2]))
        yield from self._by_claim.get(claim["id"], ())
        meant = [group for other in sorted(self._restatements.get(text, ())) for group in self._covering(other, claim)]
        yield from sorted(spelt + meant, key=lambda group: group.verdict is None)

    def _covering(self, text: str, claim: Row) -> list[Group]:
        """What holds in one workspace says nothing of another, but a decision on the user scope covers them all."""
        personal = {USER_SCOPE, PRIVATE_SCOPE}
        return [
            group
            for group in self._by_spelling.get(spelling(text), ())
            if claim["scope"] in group.scopes
            or (group.verdict and USER_SCOPE in group.scopes)
            or (claim["scope"] in personal and group.scopes & personal)
        ]


def _worded_anew(verdict: Row, claims: list[Row]) -> list[Row]:
    """Of the claims from a decided one's event: those that are it, whatever a new prompt or model has made of it.

    One sentence can hold two claims. So only one wording is the decided one, and the others are its siblings.
    """
    rivals, decided = [claim for claim in claims if _overlap(claim, verdict)], verdict["proposed_text"]

    def likeness(claim: Row) -> tuple[bool, bool, int, str]:
        shared = len(keywords(decided) & keywords(claim["text"]))
        return spelling(claim["text"]) == spelling(decided), claim["id"] == verdict["claim_id"], shared, claim["id"]

    likest = max(rivals, key=likeness, default=None)
    return [claim for claim in rivals if likest and spelling(claim["text"]) == spelling(likest["text"])]


def _overlap(claim: Row, verdict: Row) -> bool:
    """Whether two quotes are the same words. After an edit, a longer or a shorter sentence may say something else."""
    if claim["event_id"] != verdict["event_id"]:
        return spelling(claim["quote"]) == spelling(verdict["quote"])
    new, old = normalise(claim["quote"]), normalise(verdict["quote"])
    return new in old or old in new


def _is_open_to(group: Group, claim: Row, zone: ZoneInfo) -> bool:
    """Saying something again after it was replaced, overturned or had expired is news: one may move back."""
    verdict = group.verdict
    if not verdict or verdict["status"] == "rejected":
        return True
    if verdict["replaced_at"] and not verdict["merged"] and claim["written_at"] > verdict["replaced_at"]:
        return False
    if verdict["overturned_at"] and claim["written_at"] > verdict["overturned_at"]:
        return spelling(claim["text"]) == spelling(verdict["text"])
    return not (verdict["expires"] and claim["said_at"].astimezone(zone).date() > verdict["expires"])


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
