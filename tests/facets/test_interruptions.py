import json

from tests.homes import ScratchHome


def test_the_local_engine_learns_of_an_interruption_from_the_transcript(tmp_path):
    home = ScratchHome(tmp_path)
    folder = tmp_path / "claude" / "projects" / "shop"
    folder.mkdir(parents=True)
    for session, stop in (("calm", []), ("cut", [("user", "[Request interrupted by user]")])):
        turns = [("user", "Tidy up."), ("assistant", "Committing."), *stop, ("user", "never commit to main")]
        records = [
            {"type": role, "uuid": f"{session}{n}", "sessionId": session, "timestamp": f"2026-03-10T09:0{n}:00Z"}
            | {"message": {"role": role, "content": text}}
            for n, (role, text) in enumerate(turns)
        ]
        (folder / f"{session}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    home.memory.add("claude-code", tmp_path / "claude")
    home.run_stages("facets")

    with home.store.read() as db:
        confidence = db.pairs("select thread_id, confidence from facets join events on events.id = event_id")
    assert confidence["cut"] > confidence["calm"]
