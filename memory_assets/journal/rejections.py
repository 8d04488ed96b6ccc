"""What the owner has rejected or forgotten, in a form that the journal can check its lines against."""

import math
import re
from collections import Counter, defaultdict
from functools import lru_cache

from memory_assets.models import normalise
from memory_assets.review.wording import is_function_word
from memory_assets.store import Session

_SHARE = 0.7
"""A text that has this share of a claim's words repeats it."""
_ENDING = re.compile(r"(?<=[^\W\d]{3})(?:ing|ed|es|'?s|e)$")

_REJECTED = """
    select candidate_id, event_id, [text, proposed_text, quote] as wordings from stg_verdicts
    where status = 'rejected' and action <> 'dismiss' and not is_declined_merge
"""


class Rejections:
    def __init__(self, db: Session) -> None:
        rejected = db.rows(_REJECTED)
        self.event_ids = {row["event_id"] for row in rejected}
        self.event_ids.update(db.column(f"select event_id from evidence semi join ({_REJECTED}) using (candidate_id)"))
        self._claims_with: dict[str, list[frozenset[str]]] = defaultdict(list)
        for claim in {_keywords(text) for row in rejected for text in row["wordings"]}:
            for word in claim:
                self._claims_with[word].append(claim)

    def are_repeated_in(self, text: str) -> bool:
        if not self._claims_with:
            return False
        roots = set(map(_root, normalise(text).split()))
        shared = Counter(claim for root in roots for claim in self._claims_with.get(root, ()))
        return any(count >= math.ceil(_SHARE * len(claim)) for claim, count in shared.items())


def rejection_marks(db: Session) -> tuple[str, str]:
    """Two cheap marks: one moves when more has been rejected, the other when a rejection may have been lifted."""
    added, lifted = db.execute(
        """with rejected as (select candidate_id from decisions where action in ('reject', 'forget'))
           select
               concat(
                   (select count(*) from decisions semi join rejected using (candidate_id)), ':',
                   (select coalesce(bit_xor(md5_number(concat(claim_id, event_id))), 0)
                    from evidence semi join rejected using (candidate_id))),
               (select count(*) from decisions d where action not in ('reject', 'forget') and link_id in (
                   select id from decisions where action in ('reject', 'forget')))::text"""
    ).fetchall()[0]
    return added, lifted


def _keywords(text: str) -> frozenset[str]:
    return frozenset(_root(word) for word in normalise(text).split() if not is_function_word(word))


@lru_cache(maxsize=100_000)
def _root(word: str) -> str:
    """Cruder than a stemmer, and fast enough to check years of summaries while a `forget` waits."""
    return _ENDING.sub("", word)[:6]
