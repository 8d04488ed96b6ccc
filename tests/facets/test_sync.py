"""Extraction by an LLM, from source files to the queue."""

from benchmarks.token_share import raw_lines, recorded_sync
from tests.homes import ScratchHome
from tests.llm_server import Fault, LlmServer, claim, claims


def test_a_sync_resumes_after_an_outage_and_then_pays_nothing(tmp_path):
    home = ScratchHome(tmp_path)
    home.say("Fix the chart. I keep bees.")
    with LlmServer(Fault(503)) as server:
        server.configure(home.path)
        home.run_stages("memory_queue")
        assert home.pending() == []
        server.default = claims(claim("I keep bees.", confidence=0.8), claim("I keep wasps."))
        home.run_stages("memory_queue")
        assert home.pending() == ["I keep bees."]
        server.requests.clear()
        home.run_stages("memory_queue")
        assert server.requests == []


def test_editing_one_paragraph_sends_one_chunk(tmp_path):
    home = ScratchHome(tmp_path)
    text = "\n\n".join(f"Paragraph {n} is about bees. " * 60 for n in range(12))
    home.note("2025-03-04.md", text)
    with LlmServer() as server:
        server.configure(home.path)
        home.run_stages("facets")
        assert len(server.requests) > 3
        server.requests.clear()
        home.note("2025-03-04.md", text.replace("Paragraph 7 is about bees", "This one is about wasps", 1))
        home.run_stages("facets")
    assert ["wasps" in request.user for request in server.requests if "## temporal" not in request.system] == [True]


def test_at_most_a_twentieth_of_a_real_transcript_is_sent(samples):
    folder = samples / "claude-code"
    sent = sum(len(request.text) for request in recorded_sync("claude-code", folder))
    assert 0 < sent <= 0.05 * sum(map(len, raw_lines(folder)))
