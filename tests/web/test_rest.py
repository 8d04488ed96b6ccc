from tests.web.seeding import add_cards, statuses

TEA, OBOE, FERRY = "I drink green tea.", "I play the oboe.", "I commute by ferry."
QUEUE = "/v1/memory/queue"


def texts(answer):
    return [candidate["memory_text"] for candidate in answer.json()["candidates"]]


def test_the_queue_is_filtered_and_paged_in_the_facades_order(home, client):
    cards = [
        {"text": f"I own {n} hats.", "confidence": n % 3 / 4, "scope": ("user", "private")[n % 2]} for n in range(7)
    ]
    ids = add_cards(home, *cards)
    pages = [client.get(QUEUE, params={"limit": 3, "offset": offset}) for offset in (0, 3, 6)]
    assert [text for page in pages for text in texts(page)] == [card.text for card in home.memory.queue()]
    assert [(page.json()["total"], page.json()["next_offset"]) for page in pages] == [(7, 3), (7, 6), (7, None)]
    assert texts(client.get(QUEUE, params={"scope": "private", "min_confidence": 0.5})) == ["I own 5 hats."]
    assert texts(client.get(QUEUE, params={"source": "' or 1=1 --"})) == []
    home.memory.reject(ids[0])
    assert texts(client.get(QUEUE, params={"status": "rejected"})) == ["I own 0 hats."]
    assert client.get(QUEUE, params={"status": "all"}).json()["total"] == 7


def test_a_proposal_is_queued_once_with_its_source(home, client):
    proposal = {"text": "Remember that I always use tabs.", "source": "crm", "locator": "crm://note/7"}
    first, again = (client.post(QUEUE, json=proposal) for _ in range(2))
    assert first.status_code == 201
    assert first.json()["id"] == again.json()["id"]
    assert statuses(home) == {proposal["text"]: "pending"}
    (evidence,) = client.get(f"/v1/memories/{first.json()['id']}/provenance").json()["evidence"]
    assert (evidence["author"], evidence["locator"].split()[0]) == ("crm", "crm://note/7")
    assert client.get("/v1/memories").json() == {"memories": []}


def test_a_proposal_needs_only_its_text_and_cannot_vouch_for_itself(client):
    card = client.post(QUEUE, json={"text": TEA, "confidence": 1, "status": "approved"}).json()
    assert (card["memory_text"], card["confidence"], card["status"]) == (TEA, 0.5, "pending")


def test_repeating_a_decision_stores_nothing(home, client):
    tea, oboe, ferry = add_cards(home, TEA, OBOE, FERRY)
    requests = [(f"{tea}/approve", None), (f"{oboe}/reject", None), (f"{ferry}/correct", {"text": "I cycle."})]
    for stored in (1, 0):
        for path, body in requests:
            assert len(client.post(f"{QUEUE}/{path}", json=body).json()["decisions"]) == stored
    assert statuses(home) == {TEA: "approved", OBOE: "rejected", "I cycle.": "corrected"}


def test_a_repeated_undo_leaves_the_earlier_decision_unless_it_names_that_version(home, client):
    (tea,) = add_cards(home, TEA)
    home.memory.approve(tea)
    home.memory.correct(tea, "I drink oolong.")
    for _ in range(2):
        assert client.post(f"{QUEUE}/{tea}/undo").status_code == 200
        assert statuses(home) == {TEA: "approved"}
    seen = {"If-Match": client.get(f"{QUEUE}/{tea}").headers["etag"]}
    assert [client.post(f"{QUEUE}/{tea}/undo", headers=seen).status_code for _ in range(2)] == [200, 412]
    assert statuses(home) == {TEA: "pending"}
    assert client.post(f"{QUEUE}/{tea}/undo").json()["decisions"] == []


def test_if_match_refuses_a_changed_card_under_any_spelling_of_its_id(home, client):
    (tea,) = add_cards(home, TEA)
    stale = client.get(f"{QUEUE}/{tea}").headers["etag"]
    home.memory.reject(tea)
    for id_ in (tea, tea[:6], tea.upper()):
        assert client.post(f"{QUEUE}/{id_}/approve", headers={"If-Match": stale}).status_code == 412
    assert statuses(home) == {TEA: "rejected"}
    either = f'{stale}, "{home.memory.candidate(tea).version}"'
    assert client.post(f"{QUEUE}/{tea[:6]}/approve", headers={"If-Match": either}).status_code == 200


def test_a_bulk_decision_is_all_or_nothing_and_leaves_out_what_needs_a_look(home, client):
    jordan = {"name": "Jordan", "kind": "person", "readings": ["a person", "a place"]}
    careful = [{"text": "That suits me.", "standalone": False}, {"text": "I love Jordan.", "entities": [jordan]}]
    tea, _, *_ = add_cards(home, TEA, OBOE, *careful)
    preview = client.get("/v1/memory/bulk", params={"action": "approve"}).json()
    assert ([card["text"] for card in preview["candidates"]], preview["left_out"]) == ([TEA, OBOE], 2)

    bulk = {"action": "approve", "candidates": preview["candidates"]}
    home.memory.reject(tea)
    assert client.post("/v1/memory/bulk", json=bulk).status_code == 409
    assert home.memory.memories() == []
    home.memory.undo()
    batch = client.post("/v1/memory/bulk", json=bulk).json()["batch_id"]
    undone = [client.post(f"/v1/memory/batches/{batch}/undo").json()["decisions"] for _ in range(2)]
    assert list(map(len, undone)) == [2, 0]
    assert client.post(f"/v1/memory/batches/{tea}/undo").status_code == 404


def test_bad_requests_are_refused_with_a_cause_and_decide_nothing(home, client):
    (tea,) = add_cards(home, TEA)
    as_json = {"Content-Type": "application/json"}
    refused = [
        (404, client.post(f"{QUEUE}/nothing/approve")),
        (404, client.post(f"{QUEUE}/{tea}/approve", json={"scope": "nowhere"})),
        (422, client.post(f"{QUEUE}/{tea}/approve", json={"scpoe": "private"})),
        (422, client.post(f"{QUEUE}/{tea}/approve", json={"scope": ""})),
        (422, client.post(f"{QUEUE}/{tea}/correct", json={"text": " "})),
        (422, client.post(f"{QUEUE}/{tea}/correct", json={"text": "x" * 3000})),
        (422, client.post(f"{QUEUE}/{tea}/correct", content=b"{", headers=as_json)),
        (422, client.post(QUEUE, content=rb'{"text": "I hum.", "source": "\ud800"}', headers=as_json)),
        (422, client.post(f"/v1/memories/{tea}/forget")),
        (422, client.get(QUEUE, params={"limit": 0})),
        (422, client.get(QUEUE, params={"min_confidence": "nan"})),
        (422, client.get("/v1/timeline", params={"since": "whenever"})),
        (405, client.get(f"{QUEUE}/{tea}/approve")),
    ]
    assert [answer.status_code for _, answer in refused] == [status for status, _ in refused]
    assert all(answer.json()["error"] for _, answer in refused)
    assert statuses(home) == {TEA: "pending"}
