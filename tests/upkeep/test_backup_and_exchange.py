import shutil
import zipfile

import pytest

from memory_assets import Memory
from memory_assets.errors import ConflictError, InvalidInputError, NotFoundError, StoreError
from tests.homes import ScratchHome

LEEDS, CATS, TOM = "I live in Leeds.", "I am allergic to cats.", "My brother Tom is a nurse."


@pytest.fixture
def laptop(tmp_path):
    (tmp_path / "laptop").mkdir()
    return ScratchHome(tmp_path / "laptop")


def texts(home):
    return sorted(memory.text for memory in home.memory.memories())


def carry(source, target):
    source.memory.export_decisions(source.folder / "decisions.jsonl")
    imported = target.memory.import_decisions(source.folder / "decisions.jsonl")
    target.run_stages()
    return imported


def test_a_backup_restores_the_same_state_even_over_a_damaged_database(home):
    home.configure("[review]\nbatch = 7\n")
    home.say(LEEDS, CATS)
    home.run_stages()
    home.memory.approve(home.find("Leeds").id)
    home.run_stages()
    before = home.snapshot()
    home.memory.backup(home.folder / "b.zip")

    assert Memory.restore(home.folder / "b.zip", home.folder / "new").settings.review.batch == 7
    home.memory.approve(home.find("cats").id)
    home.run_stages()
    with pytest.raises(ConflictError):
        Memory.restore(home.folder / "b.zip", home.path)
    home.store.home.database.write_bytes(b"damaged" * 5000)
    assert "memory restore" in home.cli("status").err
    Memory.restore(home.folder / "b.zip", home.path, replace=True)
    home.run_stages()
    assert home.snapshot() == before
    assert next((home.path / "backups").glob("*/memory.duckdb")).read_bytes().startswith(b"damaged")


def test_a_broken_backup_changes_nothing(home):
    home.memory.remember(LEEDS)
    home.memory.backup(home.folder / "b.zip")
    (home.folder / "b.zip").write_bytes((home.folder / "b.zip").read_bytes()[:2000])
    with pytest.raises(InvalidInputError, match="not a whole backup"):
        Memory.restore(home.folder / "b.zip", home.path, replace=True)
    assert texts(home) == [LEEDS]


def test_nothing_is_reviewed_twice_and_a_second_import_changes_nothing(home, laptop):
    home.note("me.md", f"{LEEDS}\n\n{CATS}\n\n{TOM}")
    home.run_stages()
    home.memory.correct(home.find("Leeds").id, "I live in north Leeds.")
    home.memory.reject(home.find("cats").id)
    assert carry(home, laptop).decisions == 2
    assert "north Leeds" in laptop.published()
    why = laptop.memory.why(laptop.find("Leeds").id)
    assert ([e.quote for e in why.evidence], why.stale) == ([LEEDS], False)

    laptop.note("me.md", f"{LEEDS}\n\n{CATS}\n\n{TOM}")
    laptop.run_stages()
    assert laptop.pending() == [TOM]
    before = laptop.snapshot()
    assert carry(home, laptop).decisions == 0
    assert laptop.snapshot() == before

    laptop.memory.forget(laptop.find("Leeds").id)
    assert carry(laptop, home).reopened == 0
    assert texts(home) == []


def test_opposite_decisions_return_to_the_queue_in_both_homes(home, laptop):
    for each in (home, laptop):
        each.say(LEEDS, CATS)
        each.run_stages()
        each.memory.approve(each.find("cats").id)
    home.memory.approve(home.find("Leeds").id)
    laptop.memory.reject(laptop.find("Leeds").id)
    assert carry(home, laptop).reopened == 1
    carry(laptop, home)
    assert [(each.pending(), texts(each)) for each in (home, laptop)] == [([LEEDS], [CATS])] * 2
    home.memory.approve(home.find("Leeds").id)
    carry(home, laptop)
    assert (laptop.pending(), texts(laptop)) == ([], [CATS, LEEDS])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"quote":"I live in Leeds."', '"quote":"Never said."', "no evidence"),
        ('"scope":"user"', '"scope":"agent:../../x"', "impossible"),
        ('"memory-assets-export":1', '"memory-assets-export":2', "newer release"),
        ('"confidence":1.0', '"confidence":"high"', "wrong type"),
        ('{"decision"', '{"decis', "Line 3"),
    ],
)
def test_a_damaged_export_is_refused_whole(home, laptop, old, new, cause):
    home.memory.remember(LEEDS)
    file = home.folder / "decisions.jsonl"
    home.memory.export_decisions(file)
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InvalidInputError, match=cause):
        laptop.memory.import_decisions(file)
    assert laptop.column("select id from events") == []


def test_doctor_explains_a_source_that_fails(home):
    home.note("a.md", LEEDS)
    home.say(CATS)
    assert home.cli("doctor").code == 0
    (home.folder / "events.jsonl").unlink()
    ran = home.cli("doctor")
    assert (ran.code, ran.out.count("FAIL")) == (1, 1)
    assert "The path is missing." in ran.out


def test_two_wordings_become_one_memory_and_a_contradiction_is_put_to_the_owner(home, laptop):
    for each, claims in ((home, (CATS, LEEDS)), (laptop, ("I have a cat allergy.", "I live in York."))):
        for claim in claims:
            each.memory.remember(claim)
    carry(home, laptop)
    carry(laptop, home)
    assert texts(home) == texts(laptop)
    assert len([text for text in texts(home) if "cat" in text]) == 1
    assert [card.origin for card in home.memory.queue()] == ["conflict"]
    with pytest.raises(NotFoundError):
        laptop.memory.undo()


def test_a_copy_is_not_written_into_the_home(home):
    for write in (home.memory.backup, home.memory.export_decisions):
        with pytest.raises(InvalidInputError, match="inside the home"):
            write(home.path / "memory.duckdb")


def test_a_restore_keeps_the_record_of_what_the_bridges_hold_now(home):
    home.memory.backup(home.folder / "b.zip")
    with home.store.write() as db:
        db.execute("insert into bridge_entries values ('mem0', 't', 'm', ['r'], 'd', null)")
    Memory.restore(home.folder / "b.zip", home.path, replace=True)
    assert home.column("select remote_ids from bridge_entries") == [["r"]]


def test_a_restore_does_not_bring_back_a_record_of_entries_since_deleted(home):
    with home.store.write() as db:
        db.execute("insert into bridge_entries values ('mem0', 't', 'm', ['r'], 'd', null)")
    home.memory.backup(home.folder / "b.zip")
    with home.store.write() as db:
        db.execute("delete from bridge_entries")
        db.insert("bridge_log", [{"bridge": "mem0", "action": "delete", "memory_id": "m", "outcome": "done"}])
    Memory.restore(home.folder / "b.zip", home.path, replace=True)
    assert home.column("select remote_ids from bridge_entries") == []


def test_a_restore_does_not_connect_an_agent_again(home):
    project = home.folder / "project"
    project.mkdir()
    home.memory.remember(LEEDS)
    home.memory.connect("codex", project=project)
    home.memory.backup(home.folder / "b.zip")
    home.memory.disconnect("codex", project=project)
    assert Memory.restore(home.folder / "b.zip", home.path, replace=True).connections() == []
    assert list(project.iterdir()) == []


def test_a_restore_keeps_a_copy_of_the_prompts_that_it_overwrites(home):
    prompt = home.path / "prompts" / "notes.md"
    prompt.parent.mkdir()
    prompt.write_text("old")
    home.memory.backup(home.folder / "b.zip")
    prompt.write_text("new")
    Memory.restore(home.folder / "b.zip", home.path, replace=True)
    assert [file.read_text() for file in (prompt, *home.path.glob("backups/*/prompts/*"))] == ["old", "new"]


def test_a_backup_that_cannot_be_opened_is_named(home):
    backup = home.folder / "b.zip"
    with zipfile.ZipFile(backup, "w") as archive:
        archive.writestr("memory.duckdb", "damaged" * 5000)
    with pytest.raises(InvalidInputError, match=r"The database in \S+b\.zip cannot be opened"):
        Memory.restore(backup, home.folder / "new")
    with home.store.write() as db:
        db.execute("insert into migrations values (999, now())")
    with zipfile.ZipFile(backup, "w") as archive:
        archive.write(home.store.home.database, "memory.duckdb")
    with pytest.raises(StoreError, match=r"b\.zip is in format 999"):
        Memory.restore(backup, home.folder / "new")


def test_a_copy_is_read_from_the_path_that_it_was_written_to(home, laptop, monkeypatch):
    monkeypatch.setenv("HOME", str(home.folder))
    home.memory.remember(LEEDS)
    home.memory.backup("~/b.zip")
    home.memory.export_decisions("~/d.jsonl")
    assert len(Memory.restore("~/b.zip", home.folder / "new").memories()) == 1
    assert laptop.memory.import_decisions("~/d.jsonl").decisions == 1


def test_a_path_with_a_final_slash_is_a_folder_even_if_it_is_new(home):
    for command in ("backup", "export"):
        assert home.cli(command, f"{home.folder}/safe/").code == 0
    assert sorted(file.suffix for file in (home.folder / "safe").iterdir()) == [".jsonl", ".zip"]


def test_doctor_finds_a_lost_index(home):
    home.note("a.md", LEEDS)
    home.run_stages(index=True)
    assert home.cli("doctor").code == 0
    shutil.rmtree(home.store.home.index)
    assert [finding.subject for finding in home.memory.doctor() if not finding.ok] == ["search index"]
