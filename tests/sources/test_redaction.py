import pytest

from memory_assets.models import Event
from memory_assets.sources.reading.spans import prose_spans
from memory_assets.sources.redaction import REDACTED, redact, redact_text
from tests.sources.typed_secrets import HARMLESS, SECRETS, fill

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
        ("<password>{}</password>", "Heron" + "52Weir"),
        ("mysql -u root -p{} kiln", "Heron" + "52Weir"),
        ("I use {} as my database password.", "Heron" + "52Weir"),
        ("mongodb://root:{}@db.example.org/kiln", "aB3/x+Y9"),
        ("with SIGNING_SECRET={} set", "verysecretkey"),
        ('set :smtp_password, "{}"', "Heron" + "52Weir"),
        ('db.auth("ada", "{}")', "Heron" + "52Weir"),
        ("https://api.telegram.org/bot{}/getMe", f"123456:{RANDOM}"),
        ("my TOTP seed is {}", "K7Q2M4XD" * 4),
        ("licence key {}", "-".join(["K7Q2M"] * 4)),
        # Only the rule set knows this one: a name and a hash is no secret by its look.
        ("é, then {}.", "rubygems" + "_" + "0a1b2c3d4e5f6789" * 3),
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
        "connect(password=adminPassword) with API_KEY=myapikey",
        "Lines in the codebase: 1259. Renamed `getToken` → `createGitLabAppJWT`, token scopes: [project1 project2]",
        "The password is case-sensitive, and the token is base64-encoded.",
        "def login(user: str, password: SecretStr) -> None:",
        "sqlite3 a.db \"select * from kv where key = 'chat:17155ce2-b6e3-4d9f-a28e-06512cfe0000'\"",
        "mkdir -p out/v2 && psql -U app -p 5432 && TOKEN=$(cat ~/.token) ./deploy --token $TOKEN",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b on task-runner-with-a-very-long-name-2",
        "git@example.org:ada/kiln.git and http://localhost:3000?user=ada@example.org",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert redact_text(text) == text


def is_gone(template, seed):
    """No four characters of it in a row are left."""
    text, secret = fill(template, seed)
    left = redact_text(text)
    return not any(
        piece in left and piece not in template
        for piece in map("".join, zip(*(secret[n:] for n in range(4)), strict=False))
    )


def test_19_in_20_secrets_go_and_1_in_50_harmless_sentences_changes_at_most():
    kept = [template for seed, template in enumerate(SECRETS) if not is_gone(template, seed)]
    changed = [text for text in HARMLESS if redact_text(text) != text]
    assert len(kept) <= 0.05 * len(SECRETS), kept
    assert len(changed) <= 0.02 * len(HARMLESS), changed


def test_what_was_redacted_is_not_taken_for_a_secret_again():
    once = [redact_text(fill(template, seed)[0]) for seed, template in enumerate(SECRETS)]
    assert list(map(redact_text, once)) == once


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
