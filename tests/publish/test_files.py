"""The files under memory/, and what a sync notices about them."""

import pytest

from memory_assets.errors import InvalidInputError, StoreError
from memory_assets.publish.changes import refresh_files
from memory_assets.publish.files import memory_file, render_scope, write_memory_files
from memory_assets.review.confirmations import confirm
from memory_assets.store import dirty

SMALL = "[synthesis]\nmax_file_bytes = 1000"
LONG = [f"Hive {name} stands " + "far " * 90 + "away." for name in "ABC"]


def files(home):
    return sorted(path.relative_to(home.path / "memory").as_posix() for path in (home.path / "memory").rglob("*.md"))


def noticed(home):
    with home.store.write() as db:
        db.execute("delete from dirty")
    refresh_files(home.store)
    with home.store.read() as db:
        return dirty.assets(db)


def age(home, days):
    with home.store.write() as db:
        db.execute(
            "update decisions set said_at = said_at - to_days($n), decided_at = decided_at - to_days($n)", n=days
        )


def stale(home):
    return [(row["text"], row["reason"]) for row in home.cli("confirm", "--json").rows]


def test_each_scope_has_its_own_file_with_approved_memories_only(home, remember):
    remember("I keep bees.")
    remember("My blood group is B.", scope="private")
    remember("Run the linter first.", scope="agent:codex")
    home.memory.propose("I own a boat.", author="agent")
    write_memory_files(home.store)
    assert files(home) == ["agents/codex/MEMORY.md", "private/MEMORY.md", "user/MEMORY.md"]
    user = memory_file(home.store.home, "user").read_text()
    assert user == render_scope(home.store, "user")
    assert ("bees" in user, "blood" in user, "boat" in home.published()) == (True, False, False)


def test_topic_files_come_and_go_but_the_owners_own_files_stay(home, remember):
    home.configure(SMALL)
    ids = remember(*LONG)
    write_memory_files(home.store)
    assert "user/topics/facts.md" in files(home)
    (home.path / "memory/user/topics/mine.md").write_text("My own notes.")
    home.memory.forget(ids)
    assert files(home) == ["private/MEMORY.md", "user/MEMORY.md", "user/topics/mine.md"]
    assert "Hive" not in home.published()
    assert home.column("from proposals") == []


def test_a_merged_workspace_loses_its_folder(home, remember):
    with home.store.write() as db:
        db.execute("insert into workspaces values ('/a', 'old', null), ('/b', 'new', null)")
    remember("Deploy on Mondays.", scope="workspace:old")
    write_memory_files(home.store)
    with home.store.write() as db:
        db.execute("update workspaces set merged_into = 'new' where name = 'old'")
    write_memory_files(home.store)
    assert [path.name for path in (home.path / "memory/workspaces").iterdir()] == ["new"]
    assert "Mondays" in home.published()


def test_our_pages_are_not_extracted_again_from_a_vault(home, remember):
    home.configure(SMALL)
    remember("I am allergic to peanuts.", *LONG)
    home.say("From now on, always answer in British English.")
    home.run_stages()
    before = home.column("select id from facets")
    for number, page in enumerate([*(home.path / "memory").rglob("*.md"), *(home.path / "journal").rglob("*.md")]):
        home.note(f"copy {number}.md", page.read_text())
    home.note("mine.md", "I am allergic to shellfish.")
    home.run_stages()
    assert home.column(f"select quote from facets where id not in {before}") == ["I am allergic to shellfish."]


def test_a_folder_that_cannot_be_written_gets_a_clear_error(home):
    (home.path / "memory").write_text("in the way")
    with pytest.raises(StoreError, match="could not be updated"):
        write_memory_files(home.store)


def test_a_file_that_cannot_be_written_does_not_keep_a_forgotten_memory_in_another(home, remember):
    (bees,) = remember("I keep bees.")
    write_memory_files(home.store)
    (blocked := memory_file(home.store.home, "private")).unlink()
    blocked.mkdir()
    with pytest.raises(StoreError, match="private"):
        home.memory.forget(bees)
    assert "bees" not in memory_file(home.store.home, "user").read_text()


def test_nothing_is_written_when_nothing_has_changed(home, remember, monkeypatch):
    home.memory.forget(remember("I keep bees.", "I keep goats.")[0])
    home.run_stages()
    monkeypatch.setattr(home.store, "write", None)
    refresh_files(home.store)
    assert write_memory_files(home.store).counts.total() == 0


def test_a_lost_file_and_a_new_size_are_noticed(home, remember):
    remember("I keep bees.")
    home.run_stages()
    assert noticed(home) == set()
    home.configure(SMALL)
    assert noticed(home) == {"memory_files"}
    memory_file(home.store.home, "user").unlink()
    assert noticed(home) == {"memory_files"}
    home.run_stages()
    assert ("bees" in home.published(), home.pending()) == (True, [])


def test_a_memory_leaves_its_file_the_day_after_it_expires(home, remember):
    remember("I am in Ghent.")
    for days_left, is_there in ((0, True), (-1, False)):
        with home.store.write() as db:
            db.execute("update decisions set expires = current_date + $days", days=days_left)
        reports = home.run_stages()
        assert "approved_memories" in reports
        assert ("Ghent" in home.published()) == is_there


def test_a_neglected_memory_is_offered_again_until_it_is_confirmed(home, remember):
    (id_,) = remember("I keep bees.")
    age(home, 100)
    assert stale(home) == []
    home.configure("[synthesis]\nrevisit_after_days = 90")
    home.run_stages()
    assert stale(home) == [("I keep bees.", "not reinforced")]
    assert "bees" in home.published()
    with home.store.write() as db:
        assert confirm(db, [id_[:6]]) == [id_]
    home.run_stages()
    assert stale(home) == []
    assert f"bees. ({home.store.today()})" in home.published()


def test_approving_an_old_claim_reinforces_it_and_editing_it_away_does_not_withdraw_it(home):
    note = home.note("2019-05-01.md", "I am allergic to peanuts.")
    home.run_stages()
    home.memory.approve(id_ := home.find("peanuts").id)
    assert stale(home) == []
    note.write_text("Nothing today.")
    home.run_stages()
    assert stale(home) == [("I am allergic to peanuts.", "evidence edited away")]
    assert "peanuts" in home.published()
    with home.store.write() as db:
        confirm(db, [id_])
    assert stale(home) == []


def test_only_a_memory_can_be_confirmed(home):
    candidate = home.memory.propose("I own a boat.", author="agent")
    with pytest.raises(InvalidInputError, match="not a current memory"), home.store.write() as db:
        confirm(db, [candidate.id])
