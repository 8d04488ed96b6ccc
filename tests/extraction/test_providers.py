"""The vendors' real SDKs against a loopback server, for each provider and strategy."""

import json
import socket
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest
from pydantic import BaseModel, Field

from memory_assets.extraction import (
    ConfigurationError,
    LLMError,
    MemoryExtractor,
    ParseError,
    RateLimitError,
    ValidationError,
)
from memory_assets.extraction.llm import client
from tests.llm_server import Fault, LlmServer, Say, claim, claims

SAID = "Fix the chart. I live in Tromsø. I keep bees."
GOOD = claims(claim("I live in Tromsø."))


@pytest.fixture
def server():
    with LlmServer(GOOD) as running:
        yield running


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=slept.append))
    return slept


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture(params=["prompt", "structured_output", "function_calling"])
def strategy(request):
    return request.param


@pytest.fixture
def extract(server, provider, strategy):
    return lambda **more: MemoryExtractor(**server.settings(provider, strategy=strategy) | more).extract(SAID)


@pytest.fixture
def extract_once(server, provider):
    return lambda **more: MemoryExtractor(**server.settings(provider) | more).extract(SAID)


def failure(result):
    assert (result.status, result.memories) == ("failed", ())
    (error,) = result.errors
    assert "Tromsø" not in str(error)
    assert error.remedy
    return error


def test_a_reply_becomes_a_memory(server, extract, provider, strategy):
    result = extract(temperature=0.2, max_tokens=900)
    assert (result.status, [memory.content for memory in result.memories]) == (
        "success",
        ["I live in Tromsø."],
    )
    (request,) = server.requests
    assert (request.api, request.body["temperature"], request.body["max_tokens"]) == (provider, 0.2, 900)
    assert ("tools" in request.body) == (strategy == "function_calling")
    assert (request.schema is None) == (strategy == "prompt") == ("JSON object of this schema" in request.system)
    assert result.usage.input_tokens == len(request.text) // 4


def test_a_rate_limit_is_retried_after_the_time_it_names(server, extract, waits):
    server.script(Fault(429, retry_after=7))
    assert extract().status == "success"
    assert waits == [7]


def test_a_lasting_rate_limit_is_a_typed_error_and_only_one_layer_retries(server, extract):
    server.default = Fault(429)
    assert type(failure(extract(max_retries=2))) is RateLimitError
    assert len(server.requests) == 3


def test_server_errors_back_off_up_to_the_cap(server, extract, waits):
    server.default = Fault(500)
    assert type(failure(extract(max_retries=4, backoff_seconds=2, max_backoff_seconds=5))) is LLMError
    assert all(0.75 * full <= wait <= full for wait, full in zip(waits, [2, 4, 5, 5], strict=True))


def test_a_time_out_is_retried_and_then_reported(server, extract, waits):
    server.default = Say(GOOD, delay=60)
    assert "in time" in str(failure(extract(timeout_seconds=0.05, max_retries=1)))
    assert len(waits) == 1


def test_invalid_json_gets_one_more_chance_and_both_calls_are_counted(server, extract):
    server.default = "Rate limit reached, sorry {"
    result = extract()
    assert type(failure(result)) is ParseError
    assert len(server.requests) == result.usage.calls == 2


def test_an_invented_quote_is_dropped_and_the_rest_kept(server, extract):
    server.script(claims(claim("I live in Oslo."), claim("I keep bees.")))
    result = extract()
    assert (result.status, [memory.content for memory in result.memories]) == ("partial", ["I keep bees."])
    assert [type(error) for error in result.errors] == [ValidationError]


def test_a_refusal_is_not_retried(server, extract):
    server.default = Say(stop="refused")
    assert "refused" in str(failure(extract()))
    assert len(server.requests) == 1


def test_a_reply_cut_off_before_any_claim_is_a_failure_and_not_an_empty_result(server, extract):
    server.default = Say('{"claims": [{"type": "self_knowledge", "quote": "I li', stop="truncated")
    result = extract()
    assert "cut off" in str(failure(result)) and "max_tokens" in failure(result).remedy
    assert result.usage.calls == 1


def test_whole_claims_before_a_cut_are_kept(server, extract_once):
    whole = json.dumps(claims(claim("I keep bees."), claim("I live in Tromsø.")))
    server.script(Say(whole[: whole.rindex("0.95") + 3], stop="truncated"))
    result = extract_once()
    assert (result.status, [memory.content for memory in result.memories]) == ("partial", ["I keep bees."])
    assert [type(error) for error in result.errors] == [ParseError]


@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "Here {it} is:\n%s\nAnything else?", '<think>{"claims": []}?</think>%s']
)
def test_fences_and_chatter_around_the_json_are_ignored(server, extract_once, wrapping):
    server.script(wrapping % json.dumps(GOOD))
    assert len(extract_once(strategy="prompt").memories) == 1


@pytest.mark.parametrize("reply", ["{}", "[]", "", '{"claims": 3}', '{"claims": [{"quote": "\\ud800"}]}'])
def test_json_of_another_shape_is_not_taken_for_an_empty_result(server, extract_once, reply):
    server.default = reply
    assert type(failure(extract_once())) is ParseError


def test_a_reply_that_the_api_says_to_discard_is_discarded(server):
    server.default = Say(GOOD, stop="schema_enforcement_failed")
    assert type(failure(MemoryExtractor(**server.settings("anthropic")).extract(SAID))) is ParseError


@pytest.mark.parametrize("body", ["<html>Sign in</html>", "{}", "null", '{"choices": []}'])
def test_a_response_that_is_not_the_api_is_an_llm_error(server, extract_once, body):
    server.default = Fault(200, body=body)
    assert type(failure(extract_once(max_retries=0))) is LLMError


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (Fault(401), ConfigurationError),
        (Fault(404), ConfigurationError),
        (Fault(400), LLMError),
        (Fault(402), RateLimitError),
        (Fault(429, retry_after=3600), RateLimitError),
    ],
)
def test_failures_that_waiting_will_not_cure_are_not_retried(server, extract_once, fault, kind):
    server.default = fault
    assert type(failure(extract_once())) is kind
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "status", "error"),
    [
        ("openai", 429, {"code": "credit_balance_exhausted"}),
        ("openai", 429, {"type": "insufficient_quota", "code": "a_limit_of_next_year"}),
        ("anthropic", 429, {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}),
        ("anthropic", 400, {"message": "Your credit balance is too low to access the API."}),
        ("anthropic", 400, {"message": "You have reached your specified workspace API usage limits."}),
    ],
)
def test_running_out_of_credit_is_named_and_not_retried(server, extract_once, status, error):
    server.default = Fault(status, error=error)
    refusal = failure(extract_once())
    assert (type(refusal), len(server.requests)) == (RateLimitError, 1) and "out of credit" in str(refusal)


def test_retry_after_may_be_a_date(server, extract_once):
    server.script(Fault(429, retry_after=format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)))
    assert failure(extract_once()).retry_after == pytest.approx(86_400, rel=0.1)


def test_a_server_that_is_down_is_an_llm_error(extract_once):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = extract_once(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert "could not be reached" in str(failure(result))


def test_a_server_that_wants_the_newer_limit_parameter_gets_it(server):
    server.script(Fault(400, error={"code": "unsupported_parameter", "param": "max_tokens"}))
    assert MemoryExtractor(**server.settings(max_retries=0)).extract(SAID).status == "success"
    assert server.requests[1].body["max_completion_tokens"] == 4096


def test_keys_in_the_environment_reach_a_base_url_only_when_named(server, extract_once, provider, monkeypatch):
    prefix = provider.upper()
    for name in ("API_KEY", "AUTH_TOKEN", "ORG_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"{prefix}_{name}", f"ambient-{name}")
    monkeypatch.setenv(f"{prefix}_CUSTOM_HEADERS", "X-Gateway-Key: ambient\nAuthorization: Bearer ambient")
    extract_once()
    extract_once(api_key_env=f"{prefix}_API_KEY")
    unnamed, named = (str(request.headers) for request in server.requests)
    assert "ambient" not in unnamed
    assert named.count("ambient") == named.count("ambient-API_KEY") == 1


def test_text_for_this_machine_follows_no_proxy_and_no_redirect(server, extract_once, monkeypatch):
    with LlmServer() as elsewhere:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", elsewhere.url)
        server.default = Fault(307, headers={"Location": f"{elsewhere.url}/v1/messages"})
        assert type(failure(extract_once())) is ConfigurationError
    assert (len(server.requests), elsewhere.requests) == (1, [])


@pytest.mark.parametrize(
    "setting",
    [{"model": None}, {"api_key_env": "UNSET_KEY"}, {"base_url": "localhost"}, {"base_url": "http://[::1"}],
)
def test_an_unusable_setting_is_a_configuration_error(server, extract_once, setting):
    assert type(failure(extract_once(**setting))) is ConfigurationError
    assert not server.requests


def test_a_missing_sdk_names_its_extra(server, monkeypatch):
    monkeypatch.delitem(sys.modules, "memory_assets.extraction.llm.anthropic_provider", raising=False)
    monkeypatch.setitem(sys.modules, "anthropic", None)
    result = MemoryExtractor(**server.settings("anthropic")).extract(SAID)
    assert "memory-assets[anthropic]" in str(failure(result))


class Site(BaseModel):
    name: str = Field(min_length=2)


class Hives(BaseModel):
    count: int = Field(1, ge=1, le=99)
    site: Site | None = None


class Notes(BaseModel):
    notes: dict[str, str] = {}


class Tree(BaseModel):
    branches: list["Tree"] = []


@pytest.mark.parametrize(("schema", "enforced"), [(Hives, True), (Notes, False), (Tree, False)])
def test_a_custom_schema_is_fitted_to_the_api_or_moved_into_the_prompt(server, provider, schema, enforced):
    extractor = MemoryExtractor(**server.settings(provider))
    extractor.register_memory_type("hobby", "Find hobbies.", schema=schema)
    server.script(claims(claim("I keep bees.", type="hobby")))
    assert extractor.extract(SAID).status == "success"
    assert bool(server.requests[0].schema) == enforced
    assert next(iter(schema.model_fields)) in server.requests[0].text
