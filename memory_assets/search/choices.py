"""What a search can be narrowed to."""

from memory_assets.models import Frozen
from memory_assets.review.scopes import known_scopes
from memory_assets.store import Session

AUTHORS_OFFERED = 500


class Choices(Frozen):
    sources: tuple[str, ...]
    scopes: tuple[str, ...]
    authors: tuple[str, ...]
    """`me`, then the other people who wrote most, by name."""


def choices(db: Session) -> Choices:
    others = db.column(
        """with handles as (
               select author, author_name, count(*) as events from event_log
               where coalesce(stated_role, 'other') = 'other' group by all)
           select coalesce(i.name, h.author_name, h.author) as name
           from handles h left join identities i on i.handle = lower(h.author)
           where not coalesce(i.is_owner, false) and coalesce(i.name, h.author_name, h.author) <> ''
           group by 1 order by sum(events) desc, 1 limit $most""",
        most=AUTHORS_OFFERED,
    )
    return Choices(
        sources=tuple(db.column("select distinct kind from sources where removed_at is null order by kind")),
        scopes=tuple(known_scopes(db)),
        authors=("me", *sorted(others, key=str.casefold)),
    )
