import base64
import shutil
import tracemalloc
from datetime import UTC, datetime

import pytest

from memory_assets.models import Event
from memory_assets.sources.mail import KIND
from memory_assets.sources.reading import limits
from tests.sources.outcome import Outcome, own, write

SEPARATOR = "From 1790000000000000001@xxx Tue Mar 05 09:00:05 +0000 2024\n"


def mail(body="I row.", **headers):
    usual = {
        "From": "Ines Marsh <Ines@example.com>",
        "Subject": "Boats",
        "Date": "Tue, 5 Mar 2024 10:00:00 +0100",
        "Message_ID": "<a@example.com>",
    }
    lines = (f"{name.replace('_', '-')}: {value}\n" for name, value in (usual | headers).items() if value)
    return f"{''.join(lines)}\n{body}\n"


def mbox(*mails):
    return "\n".join(SEPARATOR + message for message in mails)


@pytest.fixture
def read(tmp_path):
    return lambda content, name="a.eml": Outcome(KIND, write(tmp_path, {name: content}))


def test_a_mail_has_its_sender_subject_and_time(read):
    event = read(mail()).event
    assert (event.author, event.author_name, event.role) == ("ines@example.com", "Ines Marsh", None)
    assert (event.title, event.text, event.ts) == ("Boats", "I row.", datetime(2024, 3, 5, 9, tzinfo=UTC))


@pytest.mark.parametrize(
    "body",
    [
        "I row.\n\nOn Mon, 4 Mar 2024 at 09:00, Bo Tran <\nbo@example.com> wrote:\n\n> I fly.",
        "On 4 Mar 2024, Bo wrote:\n> I fly.\nI row.\n> I land.",
        "I row.\n\nAm 04.03.2024 um 09:00 schrieb Bo Tran:\n> Ich fliege.",
        "I row.\n\nOn Mon, 4 Mar 2024, Bo wrote:\nI fly.",
        "I row.\n\n-----Original Message-----\nI fly.",
        "I row.\n________________________________\nVon: Bo\nGesendet: 4. März 2024\nAn: Ines\n\nIch fliege.",
        "I row.\n\n---------- Forwarded message ---------\nI fly.",
        "I row.\n\nBegin forwarded message:\n\nI fly.",
        "I row.\n-- \nI am Head of Boats",
        "I row.\n\nSent from my iPhone",
        "I row.\n\nThis e-mail and any attachments are confidential.\nWe store data.",
        "I row.\n\ndiff --git a/x b/x\nI fly.",
    ],
)
def test_only_what_the_sender_typed_is_own(read, body):
    assert own(read(mail(body)).event) == "I row."


@pytest.mark.parametrize(
    "html",
    [
        '<style>p{}</style><div style="display:none">I fly.</div><p>I&nbsp;row.</p>',
        '<div class="gmail_quote"><p class="gmail_attr">Bo:</p><blockquote>I fly.</blockquote>I row.',
        '<div>I row.</div><div class="gmail_quote">I fly.</div>',
        '<p>I row.</p><div id="divRplyFwdMsg">Bo</div><p>I fly.</p>',
        '<p>I row.</p><div class="yahoo_quoted"><p>I fly.</p></div>',
        '<p>I row.</p><div class="gmail_signature">I am Head of Boats</div>',
        "<div>" * 3000 + "I row.",
    ],
    ids=range(7),
)
def test_only_what_the_sender_typed_is_own_in_html(read, html):
    assert own(read(mail(html, Content_Type="text/html")).event) == "I row."


def test_an_attached_message_is_a_quotation_and_a_file_is_not_read(read):
    parts = ["\nI row.", f"Content-Type: message/rfc822\n\n{mail('I fly.')}"]
    parts.append("Content-Disposition: attachment\n\nI dive.")
    body = "".join(f"--b\n{part}\n" for part in parts) + "--b--"
    event = read(mail(body, Content_Type="multipart/mixed; boundary=b")).event
    assert (event.text, own(event)) == ("I row.\n\n> I fly.", "I row.")


def test_a_forward_without_a_marker_is_not_own(read):
    assert own(read(mail("I fly.", Subject="Fwd: Planes")).event) == ""


def test_wrapped_lines_are_joined(read):
    assert read(mail("I live \nin Hull.", Content_Type="text/plain; format=flowed")).texts == ["I live in Hull."]
    long = "As I may have mentioned when we last spoke about the regatta, I live"
    assert read(mail(f"{long}\nin Hull.\nBye")).texts == [f"{long} in Hull.\nBye"]


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("x-gbk", "gbk", "我划船"),
        ("windows-874", "cp874", "เรือ"),
        ("X-UNKNOWN", "cp1252", "café ’"),
        ("iso-8859-1", "utf-8", "café"),
        ("base64", "utf-8", "plain"),
    ],
)
def test_odd_charsets_are_read(read, declared, actual, text):
    assert read(mail(text, Content_Type=f"text/plain; charset={declared}").encode(actual)).texts == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_mbox_saved_another_way_is_the_same(read, encoding):
    content = mbox(mail("Café\n\nFrom here on\nNote: yes\n>From me"), mail("Two", Message_ID="<b@x>"))
    outcome = read(content.replace("\n", "\r\n").encode(encoding), "a.mbox")
    assert outcome.texts == ["Café\n\nFrom here on\nNote: yes\nFrom me", "Two"]
    assert [event.line for event in outcome.events] == [1, 13]


def test_labels_in_one_encoded_word_are_two_labels(read):
    word = base64.b64encode("Messages envoyés,Été".encode()).decode()
    assert read(mail(X_Gmail_Labels=f"=?UTF-8?B?{word}?=")).event.meta["labels"] == [
        "Messages envoyés",
        "Été",
    ]
    assert read(mail(X_Gmail_Labels='Inbox,\n "a,b"')).event.meta["labels"] == ["Inbox", "a,b"]


@pytest.mark.parametrize(
    ("headers", "role"),
    [
        ({"List_Unsubscribe": "<https://example.com>"}, "machine"),
        ({"List_Unsubscribe": "<https://example.com>", "List_Post": "<mailto:l@example.com>"}, None),
        ({"Auto_Submitted": "auto-replied", "X_Gmail_Labels": "Sent"}, "machine"),
        ({"X_Gmail_Labels": "Inbox,Category Promotions"}, "machine"),
        ({"From": "no-reply@example.com"}, "machine"),
        ({"To": "ines@example.com", "Authentication_Results": "mx; spf=fail"}, "machine"),
        ({"To": "ines@example.com", "Authentication_Results": "mx; spf=pass"}, None),
    ],
)
def test_bulk_and_forged_mail_is_a_machine_s(read, headers, role):
    assert read(mail(**headers)).event.role == role


def test_a_display_name_cannot_pose_as_the_address(read):
    assert read(mail(From='"<ines@example.com>" <bo@example.org>')).event.author == "bo@example.org"


def test_spam_trash_drafts_and_unfinished_deliveries_are_left_out(tmp_path):
    names = ["cur/1:2,S", ".Sent/cur/2:2,S", ".Junk/cur/3:2,", "cur/4:2,ST", "cur/5:2,D", "tmp/6"]
    write(tmp_path, dict.fromkeys(names, mail()) | {"a.mbox": mbox(mail(X_Gmail_Labels="Spam"))})
    outcome = Outcome(KIND, tmp_path)
    assert (len(outcome.events), outcome.skipped) == (2, {"spam": 2, "trash": 1, "draft": 1})
    assert KIND.suggest_owner(tmp_path) == ["ines@example.com"]


def test_threads_follow_gmail_s_id_or_the_references(read):
    reply = mail(Message_ID="<c@x>", References="<a@example.com>\n <b@x>", In_Reply_To="<b@x>")
    events = read(mbox(reply, mail(), mail(X_GM_THRID="17900000000000000019")), "a.mbox").events
    assert [event.thread_id for event in events] == ["a@example.com", "a@example.com", "17900000000000000019"]


def test_a_copy_has_the_same_identity_and_a_reused_message_id_has_not(read):
    first, copy, other = read(mbox(mail(), mail(Subject="[club] Boats"), mail(Subject="Oars")), "a.mbox").events
    assert first.external_id == copy.external_id != other.external_id


@pytest.mark.parametrize("date", [None, "soon", "Thu, 1 Jan 1970 00:00:00 +0000", "1 Jan 2999 00:00 +0000"])
def test_a_missing_or_absurd_date_gives_way_to_the_arrival(read, date):
    assert read(mbox(mail(Date=date)), "a.mbox").event.ts == datetime(2024, 3, 5, 9, 0, 5, tzinfo=UTC)


@pytest.mark.parametrize("date", ["5 Mar 2024 21:00 -0000", "2024-03-05T22:00:00+01:00", "March 5, 2024 9:00 PM"])
def test_other_date_spellings(read, date):
    assert read(mail(Date=date)).event.ts == datetime(2024, 3, 5, 21, tzinfo=UTC)


def test_a_zip_gives_the_same_events_as_its_folder(tmp_path):
    folder = write(tmp_path / "export", {"Takeout/Mail/Alle Nachrichten.mbox": mbox(mail()), "index.html": "<p>"})
    shutil.make_archive(tmp_path / "takeout", "zip", folder)
    unpacked = Outcome(KIND, folder).event.model_copy(update={"line": None})
    assert Outcome(KIND, tmp_path / "takeout.zip").event == unpacked


def test_an_oversized_message_keeps_its_start_and_names_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 1000)
    outcome = read(mbox(mail("I row.\n" + "and row\n" * 500), mail("Next", Message_ID="<b@x>")), "a.mbox")
    assert [text[:4] for text in outcome.texts] == ["I ro", "Next"]
    assert "size limit" in outcome.problems[0].cause


def test_an_mbox_is_never_held_whole(tmp_path):
    photo = mail(("QUJD" * 200 + "\n") * 100, Content_Type="image/png")
    file = write(tmp_path, {"a.mbox": mbox(*[photo] * 150)}) / "a.mbox"
    tracemalloc.start()
    count = sum(isinstance(record, Event) for record in KIND.read(file, file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 150
    assert peak < file.stat().st_size / 5


@pytest.mark.parametrize(
    ("folder", "count"),
    [
        ("takeout-2025", 4),
        ("takeout-old", 6),
        ("client-replies", 13),
        ("eml", 34),
        ("maildir-notmuch", 53),
        ("mbox-edge", 5),
    ],
)
def test_sample_counts(samples, folder, count):
    outcome = Outcome(KIND, samples / "mail" / folder)
    assert (len(outcome.events), outcome.problems) == (count, [])


def test_sample_replies_threads_and_owners(samples):
    assert [own(e) for e in Outcome(KIND, samples / "mail/client-replies/standard_replies").events] == ["Hello"] * 12
    takeout = samples / "mail/takeout-2025/messages.mbox"
    assert len({event.thread_id for event in Outcome(KIND, takeout).events}) == 2
    assert KIND.suggest_owner(takeout) == ["jean.recipient@example.com"]
    events = Outcome(KIND, samples / "mail/maildir-notmuch").events
    assert len({event.external_id for event in events}) == 52
    assert sum(event.author == "cworth@cworth.org" and bool(own(event)) for event in events) == 12


@pytest.mark.parametrize("in_one_file", [True, False])
def test_replies_that_name_only_their_parent_share_one_thread(tmp_path, in_one_file):
    parents = {"d@x": "c@x", "c@x": "b@x", "b@x": "a@example.com"}
    mails = [*(mail(Message_ID=f"<{own_id}>", In_Reply_To=f"<{parent}>") for own_id, parent in parents.items()), mail()]
    files = {"new/a.mbox": mbox(*mails)} if in_one_file else {f"{n}.eml": text for n, text in enumerate(mails)}
    assert [event.thread_id for event in Outcome(KIND, write(tmp_path, files)).events] == ["a@example.com"] * 4


def test_a_mail_that_answers_itself_is_read(read):
    assert read(mail(In_Reply_To="<a@example.com>")).event.thread_id == "a@example.com"
