"""The library as a user calls it, with no store."""

import asyncio
import json
import subprocess
import sys
import threading

import pytest
from pydantic import BaseModel, Field

from memory_assets.extraction import (
    ConfigurationError,
    LLMError,
    MemoryExtractor,
    Reply,
    ValidationError,
)
from tests.llm_server import LlmServer, claim, claims


class Scripted:
    """A provider of a user's own, which answers from a list or a function of the request."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    def complete(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        return Reply(text=json.dumps(reply))


def extractor(*replies, **settings):
    return MemoryExtractor(provider=Scripted(*replies), **settings)


def contents(result):
    return [memory.content for memory in result.memories]


def test_the_default_needs_no_key_and_links_a_memory_to_the_person_it_names():
    chat = [
        {"role": "user", "content": "My brother Tom is a nurse."},
        {"role": "assistant", "content": "Noted."},
    ]
    result = MemoryExtractor().extract(chat, "home")
    statement, person = sorted(result.memories, key=lambda memory: memory.type == "entity")
    assert (result.status, result.usage.calls) == ("success", 0)
    assert (statement.evidence[0].quote, person.content) == ("My brother Tom is a nurse.", "Tom")
    assert [(r.from_memory_id, r.to_memory_id) for r in result.relationships] == [(statement.id, person.id)]


def test_importing_the_library_loads_nothing_heavy():
    heavy = "{'openai', 'anthropic', 'numpy', 'onnxruntime', 'duckdb', 'dagster'}"
    code = f"import sys; from memory_assets.extraction import *; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "given",
    [
        "I keep bees.",
        [{"role": "user", "content": [{"type": "text", "text": "I keep bees."}]}],
        [
            {"role": "user", "content": "I keep bees."},
            {"role": "assistant", "content": None, "tool_calls": []},
        ],
        {"id": 7, "messages": [{"id": 1, "role": "owner", "text": "I keep bees."}]},
    ],
)
def test_common_shapes_of_conversation_are_read(given):
    assert contents(extractor(claims(claim("I keep bees."))).extract(given)) == ["I keep bees."]


@pytest.mark.parametrize(
    "given",
    [
        None,
        3,
        [3],
        [{"role": "user"}],
        [{"role": "king", "content": "x"}],
        [{"id": 1, "role": "user", "text": ""}] * 2,
    ],
)
def test_a_malformed_conversation_fails_with_a_validation_error(given):
    result = extractor(claims()).extract(given)
    assert (result.status, [type(error) for error in result.errors]) == ("failed", [ValidationError])


def test_half_an_emoji_is_replaced():
    (memory,) = MemoryExtractor().extract("I live in \ud83d Leeds.", types=["fact"]).memories
    assert memory.content == "I live in \ufffd Leeds."


def test_no_call_is_made_when_the_owner_says_nothing():
    tool_result = {"role": "user", "content": [{"type": "tool_result", "content": "I keep bees."}]}
    result = extractor(claims()).extract([{"role": "system", "content": "Be brief."}, tool_result])
    assert (result.status, result.usage.calls) == ("success", 0)


def test_duplicates_merge_to_the_highest_confidence_with_all_sources_and_metadata():
    reply = claims(
        claim("we chose Rust", type="decision", confidence=0.6, details={"rationale": "speed"}),
        claim("We chose Rust.", type="decision", message=2, details={"alternatives": ["Go"], "rationale": None}),
    )
    (memory,) = extractor(reply).extract(["so we chose Rust for speed", "We chose Rust. Not Go."]).memories
    assert (memory.content, memory.confidence, memory.source_message_ids) == (
        "We chose Rust.",
        0.95,
        ("1", "2"),
    )
    assert memory.metadata == {"rationale": "speed", "alternatives": ["Go"]}


def test_entities_merge_by_name_and_kind():
    def named(name, kind, message):
        return claim(name, type="entity", message=message, entities=[{"name": name, "kind": kind}])

    reply = claims(named("Jordan", "person", 1), named("jordan", "person", 2), named("Jordan", "place", 1))
    result = extractor(reply).extract(["Jordan flew to Jordan.", "ask jordan"])
    assert [(m.entities[0].kind, m.source_message_ids) for m in result.memories] == [
        ("person", ("1", "2")),
        ("place", ("1",)),
    ]


def test_ids_are_stable_within_a_workspace_and_differ_between_workspaces():
    def found(workspace, said):
        return extractor(claims(claim(said))).extract(said, workspace).memories[0].id

    assert found("a", "I keep bees.") == found("a", "i keep bees") != found("b", "I keep bees.")


def test_relationships_join_only_memories_that_exist():
    links = [{"source": 1, "target": n, "type": "Depends on", "confidence": 0.8} for n in (1, 2, 3, 9)]
    reply = claims(claim("I keep bees."), claim("I sell honey."), claim("I own a zoo."), links=links)
    result = extractor(reply).extract("I keep bees. I sell honey.")
    (link,) = result.relationships
    assert [link.from_memory_id, link.to_memory_id] == [memory.id for memory in result.memories]
    assert (link.type, link.confidence, len(result.errors)) == ("depends_on", 0.8, 2)
    assert not extractor(reply).extract("I keep bees. I sell honey.", relationships=False).relationships


def test_a_call_overrides_profile_types_and_minimum_confidence():
    said = "I keep bees. We use tox."
    library = extractor(claims(claim("I keep bees.", confidence=0.4), claim("We use tox.", type="fact")))
    assert contents(library.extract(said)) == ["We use tox."]
    assert contents(library.extract(said, min_confidence=0)) == ["I keep bees.", "We use tox."]
    assert contents(library.extract(said, min_confidence=0, types=["self_knowledge"])) == ["I keep bees."]
    assert contents(library.extract(said, min_confidence=0, profile="team_default")) == ["We use tox."]


def test_a_registered_profile_chooses_provider_strategy_and_limits():
    class Terse:
        def prepare(self, request, schema):
            return request

        def read(self, reply):
            return reply.text.replace("wasps", "bees")

    provider = Scripted(claims(claim("I keep wasps.")))
    library = extractor(claims(), api_key="for the first provider only")
    library.register_profile("mine", provider=provider, strategy=Terse(), model="m", temperature=0, max_tokens=9)
    assert contents(library.extract("I keep bees.", profile="mine")) == ["I keep bees."]
    assert [(r.model, r.temperature, r.max_tokens) for r in provider.requests] == [("m", 0, 9)]


def test_a_profile_inherits_a_key_only_for_the_same_server():
    with LlmServer() as first, LlmServer() as second:
        library = MemoryExtractor(**first.settings(api_key="first-only"))
        library.register_profile("same", {"temperature": 0})
        library.register_profile("other", base_url=f"{second.url}/v1")
        for name in ("same", "other"):
            library.extract("I keep bees.", profile=name)
    assert ["first-only" in str(server.requests[0].headers) for server in (first, second)] == [True, False]


@pytest.mark.parametrize(("verdict", "kept"), [(True, 1), (None, 1), (False, 0), (0, 0), ([], 0)])
def test_a_validator_refuses_with_any_false_value_but_none(verdict, kept):
    library = extractor(claims(claim("my cat", type="pet")))
    library.register_memory_type("pet", "Find pets.", None, lambda _: verdict)
    assert len(library.extract("my cat").memories) == kept


def test_a_strategy_that_raises_does_not_sink_a_batch():
    class Picky:
        def prepare(self, request, schema):
            return {False: request}["wasps" in request.user]

        def read(self, reply):
            return reply.text

    batch = extractor(claims(), strategy=Picky()).extract_batch(["I keep wasps.", "I keep bees."])
    assert [result.status for result in batch.results] == ["failed", "success"]
    assert isinstance(batch.results[0].errors[0].__cause__, KeyError)


@pytest.mark.parametrize("given", ["I keep bees.", {"id": 1, "messages": []}, None])
def test_one_conversation_is_not_taken_apart_as_a_batch(given):
    with pytest.raises(ValidationError):
        extractor(claims()).extract_batch(given)


def test_a_registered_type_is_checked_by_its_schema_and_validator():
    class Pet(BaseModel):
        legs: int = Field(ge=0)

    pets = [claim(f"my {name}", type="pet", details={"legs": n}) for name, n in [("cat", 4), ("eel", -1), ("hen", 2)]]
    library = extractor(claims(*pets))
    library.register_memory_type("pet", "Find pets.", schema=Pet, validator=lambda c: c.metadata["legs"] > 2)
    result = library.extract("my cat, my eel, my hen")
    assert [(m.content, m.metadata) for m in result.memories] == [("my cat", {"legs": 4})]
    assert len(result.errors) == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: MemoryExtractor(provider="gemini"),
        lambda: MemoryExtractor(colour="red"),
        lambda: MemoryExtractor(prompts="/no/such/folder"),
        lambda: MemoryExtractor().extract("hi", types=["temporal"]),
        lambda: extractor().extract("hi", profile="nobody"),
        lambda: extractor().extract("hi", types=["nothing"]),
        lambda: extractor().extract("hi", min_confidence=2),
        lambda: extractor().extract("hi", model="other"),
        lambda: extractor().extract("hi", ""),
        lambda: extractor().extract_batch([], batch_size=0),
        lambda: extractor().register_memory_type("Bad Name", "Find."),
        lambda: extractor().register_memory_type("pet", "Find.", schema={"type": "object"}),
        lambda: extractor().register_memory_type("pet", None),
        lambda: extractor().register_profile("mine", "openai"),
        lambda: MemoryExtractor({"provider": "openai"}),
        lambda: extractor().incremental().on("memories", print),
    ],
)
def test_a_bad_setting_raises_with_a_remedy(call):
    with pytest.raises(ConfigurationError) as raised:
        call()
    assert raised.value.remedy


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_batch_runs_ten_at_a_time_in_order_and_survives_failures(asynchronous):
    together = threading.Barrier(10, timeout=60)

    def answer(request):
        together.wait()
        said = json.loads(request.user.splitlines()[-1])["text"]
        return OSError() if said == "I have 3 hives." else claims(claim(said))

    library, chats = extractor(answer), [*(f"I have {n} hives." for n in range(20)), None]
    batch = asyncio.run(library.extract_batch_async(chats)) if asynchronous else library.extract_batch(chats)
    assert (batch.succeeded, batch.failed, batch.total_memories, batch.usage.calls) == (19, 2, 19, 19)
    assert (type(batch.results[3].errors[0]), contents(batch.results[4])) == (LLMError, ["I have 4 hives."])


def test_async_extraction_gives_the_same_result():
    library = extractor(claims(claim("I keep bees.")))
    assert asyncio.run(library.extract_async("I keep bees.")) == library.extract("I keep bees.")


def test_incremental_extraction_reports_changes_and_ends_like_a_whole_run():
    said = ["I keep bees.", *(f"filler {n}" for n in range(5)), "As I said, I keep bees. I sell honey."]
    unsure, again, honey = (
        claim("I keep bees.", confidence=0.6),
        claim("I keep bees."),
        claim("I sell honey."),
    )
    link = {"type": "depends_on", "confidence": 0.9}
    provider = Scripted(claims(unsure), claims(again, honey, links=[link | {"source": 2, "target": -1}]))
    live, heard = MemoryExtractor(provider=provider).incremental("home"), []
    live.on("memory", heard.append)
    live.on("relationship")(heard.append)

    first, second = live.add_messages(said[:-1]), asyncio.run(live.add_messages_async(said[-1]))

    assert heard == [
        *first.new_memories,
        *second.new_memories,
        *second.updated_memories,
        *second.new_relationships,
    ]
    assert [(m.id, m.confidence) for m in second.updated_memories] == [(first.new_memories[0].id, 0.95)]
    lines = [json.loads(line) for line in provider.requests[1].user.splitlines()[1:]]
    assert lines[0]["already_found"] == "I keep bees."
    assert [(line["text"], "n" in line) for line in lines[1:]] == [(s, s == said[-1]) for s in said[2:]]
    whole = claims(unsure, again | {"message": 7}, honey, links=[link | {"source": 3, "target": 1}])
    final, expected = live.finalize(), extractor(whole).extract(said, "home")
    assert (final.memories, final.relationships) == (expected.memories, expected.relationships)
    assert (live.state.message_count, len(live.state.relationships), live.state.finalized) == (7, 1, True)
    with pytest.raises(ValidationError):
        live.add_messages("more")


def test_messages_whose_call_failed_are_sent_again():
    live = extractor(LLMError("Down."), claims(claim("I keep bees."))).incremental()
    assert live.add_messages("I keep bees.").errors
    assert live.state.pending_messages == 1
    result = live.finalize()
    assert (result.status, contents(result)) == ("success", ["I keep bees."])
