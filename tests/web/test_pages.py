from datetime import date

from selectolax.lexbor import LexborHTMLParser

from memory_assets.publish.bridges import ledger
from memory_assets.review.decisions import approve_by_policy
from tests.web.seeding import add_cards

TEA = "I drink green tea."


def shown(client, path, selector="main", status=200):
    answer = client.get(path, headers={"Accept": "text/html"})
    assert answer.status_code == status
    return " ".join(" ".join(node.text() for node in LexborHTMLParser(answer.text).css(selector)).split())


def test_an_empty_home_says_what_to_do_next(client):
    hints = {
        "/": "memory init",
        "/memories": "Approve a candidate",
        "/audit": "Review the queue",
        "/sources": "memory add",
        "/search?q=tea": "memory sync",
        "/timeline": "memory sync",
        "/insights": "memory sync",
        "/checkpoints?q=tea": "memory sync",
        "/runs/0123": "whole queue",
    }
    for path, hint in hints.items():
        assert hint in shown(client, path, ".empty"), path


def test_mistakes_get_a_page_with_a_way_on(client, stranger):
    assert "No candidate or memory" in shown(client, "/memories/ffff", status=404)
    assert "whenever" in shown(client, "/timeline?since=whenever", "[role=alert]")
    assert "20260-01-01" in shown(client, "/search?q=tea&since=20260-01-01", "[role=alert]")
    assert "no valid value for offset" in (refusal := shown(client, "/?offset=x", status=422)) and "json" not in refusal
    assert "whole history was searched" in shown(client, "/timeline?topic=zebra")
    assert "Sign in" in shown(stranger, "/", status=401)


def test_provenance_and_the_dagster_run_link_to_each_other(home, client):
    home.say("Good morning. I am allergic to walnuts. Thanks.")
    home.run_stages("memory_queue")
    with home.store.write() as db:
        db.execute("update analysis_runs set dagster_run_id = 'run-1'")
    id_ = home.find("walnuts").id
    assert "walnuts" in shown(client, "/runs/run-1", ".claim")
    assert shown(client, "/runs/run-2", ".claim") == ""
    home.memory.correct(id_, "I am allergic to pecans.")

    page = f"/memories/{id_}"
    assert shown(client, page, ".context mark") == "I am allergic to walnuts."
    assert "Good morning." in shown(client, page, ".context")
    assert "Corrected by you" in shown(client, page)
    assert home.memory.why(id_).extraction.prompt in shown(client, page)
    assert shown(client, page, 'a[href="http://127.0.0.1:3000/runs/run-1"]')


def test_the_audit_trail_shows_automatic_approvals_and_what_the_bridges_did(home, client):
    tea, oboe = add_cards(home, TEA, "I play the oboe.")
    home.memory.reject(oboe)
    with home.store.write() as db:
        approve_by_policy(db, {tea: "a direct statement"})
    with home.store.write() as db:
        ledger.log(db, "mem0", {tea: "add"}, "waiting: it is down")
    automatic = shown(client, "/audit?actor=policy")
    assert "automatic (a direct statement)" in automatic
    assert "mem0 add: waiting: it is down" in automatic
    assert "oboe" not in automatic
    assert [batch["actor"] for batch in client.get("/v1/decisions").json()["batches"]] == ["policy", "owner"]


def test_a_memory_is_due_for_another_look_until_it_is_confirmed(home, client):
    (tea,) = add_cards(home, {"text": TEA, "said_at": "2020-01-01", "last_said_at": "2020-01-01"})
    with home.store.write() as db:
        approve_by_policy(db, {tea: "a direct statement"})
    assert TEA in shown(client, "/memories", ".stale")
    assert client.post(f"/v1/memories/{tea}/confirm").status_code == 200
    assert shown(client, "/memories", ".stale") == ""


def test_sources_show_their_problems_and_activity(home, client):
    home.say("Hello there.", "Hello again.")
    home.memory.add("jsonl", home.say("Long ago.", ts="2020-01-01T09:00:00Z").path, since=date(2026, 1, 1))
    with (home.folder / "events.jsonl").open("a") as events:
        events.write('{"text": "No time."}\n')
    home.run_stages("raw_events")
    assert 'events.jsonl:4 The record has no "ts"' in shown(client, "/sources", ".problems")
    assert "Skipped: 1 before --since" in shown(client, "/sources")
    assert "Mar 2026: 2 events" in shown(client, "/sources", "svg")


def test_the_three_retrievals_answer_as_json_and_as_pages(home, client):
    home.say("Please fix the retry logic in the uploader.", thread="s")
    home.say("The retry logic now backs off.", thread="s", role="assistant")
    home.say("The invoice is late.", channel="message")
    home.run_stages("keyword_index", "checkpoints", index=True)

    assert client.get("/v1/search?q=invoice&kind=event&k=1").json()["hits"][0]["text"] == "The invoice is late."
    assert shown(client, "/search?q=invoice&kind=&since=", "mark") == "invoice"
    assert "invoice" in client.get("/v1/timeline?since=2026-03-10&until=2026-03-10").json()["text"]
    assert "uploader" in shown(client, "/timeline?since=2026-03-10&until=2026-03-10&topic=", ".trail")
    assert [found["session_id"] for found in client.get("/v1/checkpoints?q=retry").json()["checkpoints"]] == ["s"]
    assert "fix the retry logic" in shown(client, "/checkpoints?q=retry&files=", ".checkpoint h2")
    assert shown(client, "/search", "[name=source] option") == "All jsonl"

    for path in ("/search?q=uploader", "/timeline?topic=uploader", "/checkpoints?q=retry"):
        link = LexborHTMLParser(client.get(path).text).css_first('a[href^="/context/"]').attributes["href"]
        assert "retry logic" in shown(client, link, ".turns .marked"), path
        assert len(client.get(f"/v1{link}").json()["turns"]) == 2


def test_a_reply_is_set_as_markdown_but_its_html_links_and_images_stay_text(home, client):
    rest = "<b>raw</b> [a link](https://example.org) ![an image](https://example.org/a.png)"
    home.say(f"Run `make` **first**.\n\n{rest}\n\n| a |\n|:-:|\n| b |", role="assistant")
    home.run_stages("raw_events")
    page = f"/context/{home.column('select id from events')[0]}"
    assert shown(client, page, ".reply code, .reply strong, .reply td") == "make first b"
    assert rest in shown(client, page)
    assert shown(client, page, ".reply [style]") == ""
