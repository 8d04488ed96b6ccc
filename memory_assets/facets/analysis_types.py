"""The analysis types in force in a home, and the table that records them."""

from dataclasses import dataclass
from pathlib import Path

from memory_assets import extraction
from memory_assets.config import ExtractionSettings
from memory_assets.extraction.memory_types import FRAME_PROMPT, ChunkKind, MemoryType, load_types
from memory_assets.extraction.prompt_files import load_prompt
from memory_assets.models import digest
from memory_assets.store import dirty
from memory_assets.store.database import Store


@dataclass(frozen=True)
class AnalysisType:
    name: str
    description: str
    chunk_kind: ChunkKind
    prompt: str
    prompt_digest: str
    model: str


@dataclass(frozen=True)
class Prompts:
    """A home's prompts, read once so that a run sees one version of each."""

    frame: str
    types: dict[str, MemoryType]
    digests: dict[str, str]

    @classmethod
    def of(cls, store: Store) -> "Prompts":
        frame = load_prompt(FRAME_PROMPT, store.home.prompts).text
        types = load_types(store.home.prompts)
        return cls(frame, types, {name: digest(frame, kind.digest) for name, kind in types.items()})


def analysis_types(store: Store) -> list[AnalysisType]:
    """Every type in force: built in, from an entry point, or from a file in the home's `prompts/`."""
    return _describe(Prompts.of(store), model_name(store.settings.extraction.reading))


def refresh_types(store: Store) -> None:
    """Record the types in force. A change makes all history dirty; the cache spares the other types."""
    settings, prompts = store.settings.extraction, Prompts.of(store)
    # Naming the local model means importing it, so its files stand in for the name until they change.
    weights = sorted(Path(extraction.__file__).with_name("local").glob("*.*"))
    stamp = digest(
        repr(_describe(prompts, f"{settings.provider}/{settings.model}")),
        repr((settings.base_url, settings.min_confidence, settings.read_locally)),
    )
    files = digest(*(f"{path.name} {path.stat().st_mtime_ns}" for path in weights))
    with store.read() as db:
        recorded = {AnalysisType(**row) for row in db.rows("select * from analysis_types")}
        last_stamp, _, last_files = (db.get_meta("analysis_types") or "").partition(" ")
    if recorded and (last_stamp, last_files) == (stamp, files):
        return
    current = _describe(prompts, model_name(settings.reading))
    with store.write() as db:
        db.set_meta("analysis_types", f"{stamp} {files}")
        if last_stamp == stamp and recorded == set(current):
            return
        db.execute("delete from analysis_types")
        db.insert("analysis_types", map(vars, current))
        db.execute("delete from facets where type not in (select name from analysis_types)")
        db.execute(
            """delete from relationships where from_facet_id not in (select id from facets)
               or to_facet_id not in (select id from facets)"""
        )
        dirty.extractor_changed(db)


def _describe(prompts: Prompts, model: str) -> list[AnalysisType]:
    return [
        AnalysisType(name, kind.description or name, kind.chunk_kind, kind.prompt, prompts.digests[name], model)
        for name, kind in sorted(prompts.types.items())
    ]


def model_name(settings: ExtractionSettings) -> str:
    if settings.provider != "local":
        return f"{settings.provider}/{settings.model or 'default'}"
    from memory_assets.extraction.engines import Classifier

    return Classifier().model
