from datetime import UTC, datetime

SAID = {"id": "m1", "ts": datetime.now(UTC).isoformat(), "role": "owner", "channel": "agent"}
RULE = SAID | {"text": "From now on, always answer me in British English."}


def post(client, body):
    return client.post("/v1/events", json=body).json()


def test_posted_events_are_stored_once_extracted_and_always_queued(home, client):
    assert [post(client, RULE)["stored"] for _ in range(2)] == [1, 0]
    assert home.column("select text from events") == [RULE["text"]]
    home.run_stages("memory_queue")
    candidate = home.find("British English")
    assert (candidate.status, candidate.origin) == ("pending", "api")
    assert home.memory.problems() == []


def test_a_bad_record_costs_only_itself(home, client):
    receipt = post(client, [RULE, {"text": "No time."}, 7, SAID | {"text": " "}, RULE | {"role": "king"}])
    assert (receipt["stored"], receipt["skipped"]) == (1, 1)
    assert [refused["index"] for refused in receipt["refused"]] == [1, 2, 4]
    assert client.post("/v1/events", json={"text": "No time."}).status_code == 422
    assert client.post("/v1/events", json=[RULE] * 1001).status_code == 422


def test_secrets_never_reach_the_disk_and_text_only_the_database(home, client):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    post(client, SAID | {"text": f"My marmalade token is {secret}.", "author": secret, "thread": secret})
    files = {path.name: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}
    assert [name for name, content in files.items() if b"marmalade" in content] == ["memory.duckdb"]
    assert not any(secret.encode() in content for content in files.values())


def test_replaying_an_old_version_does_not_make_it_current(home, client):
    for text in ("I use vim.", "I use emacs.", "I use vim."):
        post(client, SAID | {"text": text})
    assert home.column("select text from events where is_current") == ["I use emacs."]


def test_a_posted_event_does_not_supersede_one_from_a_file(home, client):
    home.say("I use vim.", thread="t")
    home.run_stages("raw_events")
    post(client, SAID | {"text": "I use emacs.", "thread": "t"})
    assert len(home.column("select text from events where is_current")) == 2


def test_purged_text_cannot_be_posted_again(home, client):
    post(client, RULE)
    assert home.cli("purge", "--matching", "British English", "--yes").code == 0
    assert post(client, RULE | {"id": "m2"})["stored"] == 0
    assert home.column("select text from events") == []
