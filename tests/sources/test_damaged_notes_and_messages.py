"""No reader of notes or messages raises, whatever its input, and each detects only its own format."""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_assets.sources import source_kind
from tests.sources import test_calendar, test_discord, test_imessage, test_mail, test_slack
from tests.sources.outcome import Outcome, write

EXAMPLES = 100
NOTE = "---\ntitle: A\ndate: 2024-03-05T10:00\ntags: [a]\n---\n"
NOTE += "# A\n- b `c`\n> d\n```\ne\n```\n%% f %% <!-- g -->"
MIME = (
    "--b\nContent-Type: text/html; charset=utf-8\n\n<p>Hi<blockquote>x</blockquote>\n"
    "--b\nContent-Type: text/plain; format=flowed\nContent-Transfer-Encoding: base64\n\nSGk=\n--b--"
)
MAIL = test_mail.mail(MIME, Subject="=?utf-8?B?w6k=?=", Content_Type="multipart/mixed; boundary=b")
OVERRIDE = "UID:choir\nRECURRENCE-ID;RANGE=THISANDFUTURE:20240326T180000Z\nDTSTART:20240327\nDURATION:PT1H"
INTACT = [
    ("obsidian", "a.md", NOTE),
    ("obsidian", "a.canvas", '{"nodes": [{"type": "text", "text": "a"}]}'),
    ("bootstrap", "USER.md", NOTE),
    ("skills", "SKILL.md", NOTE),
    ("mail", "a.mbox", test_mail.mbox(MAIL, MAIL)),
    ("calendar", "a.ics", test_calendar.ics(f"{test_calendar.CHOIR}\nEXDATE:20240402T170000Z", OVERRIDE)),
    ("slack", "2024-03-05.json", test_slack.day({"text": "<@U1> &gt; a"}, {"blocks": [{"elements": []}]})),
    ("discord", "a.json", test_discord.exported({"timestamp": "2024-03-05T12:00:00+00:00"}, {})),
    ("discord", "messages.json", json.dumps([{"ID": test_discord.ID, "Contents": "a"}])),
    ("discord", "messages.csv", f'ID,Timestamp,Contents\n{test_discord.ID},2024-03-05,"a"\n'),
]
FRAGMENTS = [b"\n", b"\r", b"\0", b"\xff\xfe", b"\\ud800", b"9999", b"0000", b"-", b"*=", b"\xc2\xb2"]
FRAGMENTS += [bytes([symbol]) for symbol in b"\"'[]{}<>:;,=/\\&*"]
DAMAGE = st.lists(
    st.tuples(st.integers(0, 997), st.integers(0, 12), st.sampled_from(FRAGMENTS) | st.binary(max_size=4)),
    min_size=1,
    max_size=4,
)
SCALARS = st.none() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.text(max_size=8)
JSON_VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.sampled_from(["ts", "id"]), SCALARS)
seeded = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)


def damaged(data, damage):
    for place, length, fragment in damage:
        at = len(data) * place // 997
        data = data[:at] + fragment + data[at + length :]
    return data


def assert_sound(name, file):
    kind = source_kind(name)
    assert kind.detect(file) in (True, False)
    assert kind.suggest_owner is None or all(kind.suggest_owner(file))
    for event in Outcome(kind, file).events:
        assert event.external_id
        assert json.loads(event.model_dump_json())["text"] == event.text
        assert "".join(event.text[start:end] for _, start, end in event.spans) == event.text


@pytest.mark.parametrize(("kind", "name", "content"), INTACT, ids=[f"{kind} {name}" for kind, name, _ in INTACT])
@seeded
@given(damage=DAMAGE)
def test_damaged_bytes(kind, name, content, damage):
    with tempfile.TemporaryDirectory() as folder:
        assert_sound(kind, write(Path(folder), {name: damaged(content.encode(), damage)}) / name)


FIELDS = "ts text user subtype thread_ts blocks original comment id type content author timestamp"


@seeded
@given(fields=st.dictionaries(st.sampled_from(FIELDS.split()), JSON_VALUES, max_size=3))
def test_fields_of_the_wrong_type(fields):
    files = {
        "2024-03-05.json": test_slack.day({"text": "a"} | fields),
        "a.json": test_discord.exported(fields),
    }
    with tempfile.TemporaryDirectory() as folder:
        for kind, name in zip(("slack", "discord"), files, strict=True):
            assert_sound(kind, write(Path(folder), files) / name)


@seeded
@given(damage=DAMAGE, cells=st.tuples(*[SCALARS | st.binary(max_size=4)] * 3), in_the_file=st.booleans())
def test_a_damaged_messages_database(damage, cells, in_the_file):
    body = test_imessage.typedstream("I row.")
    info = test_imessage.summary(ec={"0": [{"t": body}]}, rp=[1], otr={"0": {"le": 6}})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chat.db")
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(test_imessage.SCHEMA)
            connection.execute(
                "insert into message (guid, text, date, attributedBody, message_summary_info) values (?, ?, ?, ?, ?)",
                (*cells, damaged(body, damage), damaged(info, damage)),
            )
            data = connection.serialize()
        file.write_bytes(damaged(data, damage) if in_the_file else data)
        assert_sound("imessage", file)


KINDS = ["obsidian", "bootstrap", "skills", "mail", "calendar", "imessage", "slack", "discord"]


@pytest.mark.parametrize("name", KINDS)
def test_a_file_that_vanished_is_a_problem(tmp_path, name):
    (problem,) = source_kind(name).read(tmp_path, tmp_path / "gone.md")
    assert "No such file" in problem.cause


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_detects_its_own_samples_only(samples, name):
    folders = [folder for folder in (*samples.glob("*"), *samples.glob("*/*")) if folder.is_dir()]
    detected = {folder.relative_to(samples).as_posix() for folder in folders if source_kind(name).detect(folder)}
    its_own = {folder.relative_to(samples).as_posix() for folder in folders if name in folder.parts[-2:]}
    fragments = {"mail/reply-bodies", "imessage/edits", "imessage/typedstream", "slack/dm-lists"}
    assert detected == its_own - fragments
