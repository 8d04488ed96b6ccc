"""A hand edit returns to the queue, and our own output never does."""

import re

import pytest

from memory_assets.publish import files, rendered_files
from memory_assets.publish.files import memory_file, write_memory_files


@pytest.fixture
def ids(home, remember):
    ids = remember("I keep bees.", "I write <b> as `<b>`, and mention @ines.")
    write_memory_files(home.store)
    return ids


@pytest.fixture
def page(home, ids):
    return memory_file(home.store.home, "user")


def edit(page, pattern, replacement):
    text, count = re.subn(pattern, replacement, page.read_text())
    assert count
    page.write_text(text)


def captured(home):
    write_memory_files(home.store)
    with home.store.read() as db:
        return db.execute("select text, scope, replaces from proposals order by text").fetchall()


def test_a_changed_line_is_a_replacement_that_waits_for_the_owner(home, ids, page):
    edit(page, "keep bees", "keep three hives")
    home.run_stages()
    (card,) = home.memory.queue()
    assert (card.text, card.origin, card.replaces) == ("I keep three hives.", "edit", (ids[0],))
    assert ("bees" in page.read_text(), "hives" in page.read_text()) == (True, False)
    home.memory.approve(card.id)
    assert ("bees" in page.read_text(), "hives" in page.read_text()) == (False, True)


def test_a_changed_line_keeps_its_expiry_date(home, ids, page):
    with home.store.write() as db:
        db.execute("update decisions set expires = '2999-04-01' where candidate_id = $id", id=ids[0])
    write_memory_files(home.store)
    edit(page, "keep bees", "keep three hives")
    home.run_stages()
    home.memory.approve(home.find("hives").id)
    assert re.search(r"three hives\. \(.*, until 2999-04-01\)", page.read_text())


def test_a_deleted_line_is_withdrawn_only_on_approval(home, ids, page):
    edit(page, r"- I keep bees.*\n", "")
    home.run_stages()
    (card,) = home.memory.queue()
    assert (card.text, card.replaces, "bees" in page.read_text()) == ("Forget: I keep bees.", (ids[0],), True)
    home.memory.approve(card.id)
    assert "bees" not in home.published()
    home.memory.undo()
    assert "- I keep bees." in page.read_text()


def test_added_lines_take_the_type_of_their_section(home, page):
    edit(page, r"\Z", "\n## Preferences\n* I like short\n  answers.\n\n## Garden\nThe shed is green.\n")
    home.run_stages()
    assert {card.text: card.type for card in home.memory.queue()} == {
        "I like short answers.": "self_preference",
        "The shed is green.": "fact",
    }


def test_an_edit_is_captured_by_a_withdrawal_that_overwrites_the_file(home, ids, page):
    edit(page, "mention", "thank")
    home.memory.forget(ids[0])
    assert captured(home) == [("I write `<b>` as `<b>`, and thank `@ines`.", "user", [ids[1]])]


def test_an_edit_in_a_topic_file_is_captured(home, remember):
    home.configure("[synthesis]\nmax_file_bytes = 1000")
    (id_,) = remember("The hive is " + "very " * 200 + "old.")
    write_memory_files(home.store)
    edit(home.path / "memory/user/topics/facts.md", "(very )+", "")
    assert captured(home) == [("The hive is old.", "user", [id_])]


def test_a_line_moved_to_another_scope_is_one_proposal(home, ids, page):
    (line,) = re.findall(r"- I keep bees.*\n", page.read_text())
    edit(page, re.escape(line), "")
    edit(memory_file(home.store.home, "private"), r"\Z", line)
    assert captured(home) == [("I keep bees.", "private", [ids[0]])]


def test_an_editors_reformatting_is_no_edit(home, page):
    before = page.read_text()
    text = (
        re.sub(r" <!-- memory:\w+ -->", "", before, count=1).replace("\n- ", "\n* ").replace("mention ", "mention\n  ")
    )
    page.write_bytes(text.replace("\n", " \r\n").encode("utf-16"))
    assert (captured(home), page.read_text()) == ([], before)


def test_an_old_copy_saved_over_the_file_does_not_bring_back_what_was_forgotten(home, ids, page):
    before = page.read_text()
    home.memory.forget(ids[0])
    page.write_text(before)
    assert (captured(home), "bees" in page.read_text()) == ([], False)


def test_a_long_line_in_another_encoding_is_kept_whole(home, page):
    words = [f"café{number}" for number in range(400)]
    page.write_bytes(page.read_bytes() + f"- {' '.join(words)}\n- x\n".encode("cp1252"))
    assert sorted(word for text, *_ in captured(home) for word in text.split()) == sorted(words)


@pytest.mark.parametrize("module, step", [(files, "write_atomically"), (rendered_files, "settle")])
@pytest.mark.parametrize("added", [[], [("I keep goats.", "user", [])]])
def test_a_crash_while_writing_makes_no_edit_of_our_own(home, page, remember, monkeypatch, module, step, added):
    remember("I row on Sundays.")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(module, step, lambda *_: 1 / 0)
        write_memory_files(home.store)
    if added:
        edit(page, r"\Z", "- I keep goats.\n")
    assert captured(home) == added
    assert "Sundays" in page.read_text()


def test_only_hashes_are_recorded_and_a_purge_keeps_no_edit(home, page):
    edit(page, "bees", "wasps")
    write_memory_files(home.store, keep_edits=False)
    assert (captured(home), "wasps" in page.read_text()) == ([], False)
    (state,) = home.column("select list(r)::text from rendered_files as r")
    assert "user/MEMORY.md" in state
    assert "bees" not in state
