"""`analysis_runs` as a cache: a finished result is found again by its content, prompt and model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import orjson

from memory_assets.extraction.memory_types import MemoryType
from memory_assets.extraction.models import Claim, Findings, Link
from memory_assets.facets.passages import Passage
from memory_assets.models import digest
from memory_assets.store.session import Row, Session, json_list


@dataclass(frozen=True)
class Run:
    """What one type found in one passage."""

    id: str
    claims: Sequence[Claim]
    links: Sequence[Link]

    @classmethod
    def load(cls, run_id: str, result: Mapping[str, list[Row]]) -> "Run":
        claims = [Claim.model_validate(claim) for claim in result.get("claims", ())]
        return cls(run_id, claims, [Link.model_validate(link) for link in result.get("links", ())])


def run_id(content: str, kind: str, prompt_digest: str, model: str) -> str:
    return digest(content, kind, prompt_digest, model)


def find_results(db: Session, ids: Iterable[str]) -> dict[str, Row]:
    found = db.pairs(
        "select id, result from analysis_runs where id in (select unnest($ids::json::text[]))",
        ids=json_list(ids),
    )
    return {key: orjson.loads(result) for key, result in found.items()}


def run_rows(
    passage: Passage, ids: Mapping[str, str], types: Iterable[MemoryType], model: str, findings: Findings
) -> Iterator[Row]:
    """One row for each type of a call. The first bears its tokens, and the drops that name no type."""
    kinds = list(types)
    for position, kind in enumerate(kinds):
        claims = [claim for claim in findings.claims if claim.type == kind.name]
        keys = {claim.key for claim in claims}
        result = {
            "claims": [claim.model_dump(mode="json", exclude_defaults=True) for claim in claims],
            "links": [link.model_dump() for link in findings.links if link.source in keys],
        }
        first = position == 0
        yield {
            "id": ids[kind.name],
            "type": kind.name,
            "chunk_id": passage.chunk_id,
            "event_ids": list(dict.fromkeys(part.event_id for part in passage.parts)),
            "prompt": kind.prompt,
            "model": model,
            "result": {key: value for key, value in result.items() if value},
            "dropped": sum(drop.type == kind.name or (first and not drop.type) for drop in findings.dropped),
            "input_tokens": findings.usage.input_tokens if first else 0,
            "output_tokens": findings.usage.output_tokens if first else 0,
        }


def save_runs(db: Session, rows: Iterable[Row], dagster_run_id: str | None = None) -> None:
    stamp = {"dagster_run_id": dagster_run_id, "created_at": datetime.now(UTC)}
    db.insert("analysis_runs", (row | stamp for row in rows))
