import pytest

from memory_assets.models import Event
from memory_assets.sources.reading.spans import prose_spans
from memory_assets.sources.redaction import REDACTED, redact, redact_text

# Put together here, so that no scanner mistakes this file for a leak.
RANDOM = "a1B2c3D4" * 5
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"
PREFIXES = (
    "sk-",
    "sk-ant-api03-",
    "sk_live_",
    "ghp_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "AIza",
    "hf_",
    "npm_",
)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(("use {} here", prefix + RANDOM) for prefix in PREFIXES),
        ("id {}.", "AKIA" + "A1B2" * 4),
        ("jwt {}.", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("key:\n{}\nthanks", f"{PEM}\n{RANDOM}\n{PEM.replace('BEGIN', 'END')}"),
        ("cut off:\n{}\nthanks", f"{PEM}\n{RANDOM}\n{RANDOM}"),
        ("postgres://ada:{}@db.example.org/kiln", "p@ss"),
        ("https://{}@example.org/kiln.git", RANDOM),
        ("https://example.org/a?X-Amz-Signature={}&size=2", RANDOM),
        ("https://hooks.slack.com/services/{}", f"T0/B0/{RANDOM}"),
        ("Authorization: Bearer {}", RANDOM),
        ("Authorization: Basic {}", "YWRhOnNlY3JldA=="),
        ("curl -u ada:{} example.org", "hunter2"),
        ("AWS_SECRET_ACCESS_KEY={}", f"{RANDOM}/x+y"),
        ('{{"apiKey": "{}"}}', RANDOM),
        ("my API key is {} ok", RANDOM),
        ("DB_PASSWORD={}\nDEBUG=1", "swordfish"),
        ('password = "{}"', "open (sesame)"),
        ("**Password:** {}", "$ecret(1"),
        ("mysql --password {} kiln", "hunter2"),
        ("My password is {} and I like it", "hunter2"),
        ("The password for the office wifi is {}", "Tr0ub4dor&3"),
        ("my bank password is {}. Keep it.", "correct horse battery staple"),
        ("my password is {}", "darling"),
        ("My PIN is {}.", "4821"),
    ],
)
def test_a_secret_goes_and_its_surroundings_stay(template, secret):
    expected = template.format(REDACTED)
    assert redact_text(template.format(secret)) == expected
    assert redact_text(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "My password is stored in the keychain.",
        "The password is wrong.",
        "I use a password manager.",
        "password = os.environ['DB_PASSWORD']",
        "def login(password: str, token: Optional[str])",
        "API_KEY=${API_KEY} password=<password> password: $DB_PASS",
        "max_tokens=4096, token = next_token()",
        "The secret is consistency.",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b on task-runner-with-a-very-long-name-2",
        "git@example.org:ada/kiln.git and http://localhost:3000?user=ada@example.org",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert redact_text(text) == text


def test_an_event_is_redacted_throughout_and_its_spans_follow():
    key = "ghp_" + RANDOM
    text = f"İ use {key}\n```\npassword=x1\n```\nI live in Leeds."
    fields = {
        "title": key,
        "remote": f"https://ada:{key}@example.org/x",
        "meta": {"to": [{"a": key}], "n": 1},
    }
    event = redact(Event(external_id="1", thread_id="t", channel="agent", text=text, spans=prose_spans(text), **fields))
    assert RANDOM not in event.model_dump_json()
    assert [(span.kind, event.text[span.start : span.end]) for span in event.spans] == [
        ("own", f"İ use {REDACTED}\n"),
        ("code", f"```\npassword={REDACTED}\n```\n"),
        ("own", "I live in Leeds."),
    ]
