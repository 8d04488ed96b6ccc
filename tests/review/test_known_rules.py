"""What a workspace's CLAUDE.md or AGENTS.md says is marked, and ranks last."""

import pytest

from memory_assets.review.known_rules import already_known

INSTRUCTIONS = """# Rules

- **Always** use `pnpm`, never npm.
- Run the unit tests before
  every commit. Do not edit generated files.
- The release script builds the docs, bumps the version, tags the commit and uploads wheels to the staging bucket.

<!-- Squash merges. -->
<!-- memory-assets:begin -->
Deploy on Mondays.
<!-- memory-assets:end -->
"""


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "tides/.git").mkdir(parents=True)
    (tmp_path / "tides/src").mkdir()
    return tmp_path / "tides"


def known(home, folder, texts):
    home.say("Good morning.", workspace=str(folder))
    home.run_stages("raw_events")
    event_id = home.column("select id from events order by seq desc")[0]
    return already_known(
        home.store, {text: {"text": text, "scope": "user", "event_id": event_id, "replaces": []} for text in texts}
    )


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_only_what_the_file_itself_says_is_known(home, repository, name):
    (repository / name).write_text(INSTRUCTIONS)
    said = {"Use pnpm in this repo, not npm.", "Always run the tests before committing.", "Never edit generated files."}
    unsaid = {
        *("Use npm.", "Use npm, not pnpm.", "Edit generated files.", "Run the linter before every commit."),
        *("Tag the docs.", "Squash merges.", "Deploy on Mondays.", "Please do."),
    }
    assert known(home, repository / "src", said | unsaid) == said


def test_files_outside_the_repository_and_unreadable_ones_say_nothing(home, repository):
    (repository.parent / "CLAUDE.md").write_text(INSTRUCTIONS)
    (repository / "CLAUDE.md").mkdir()
    (repository / "AGENTS.md").write_bytes(bytes(range(256)))
    assert known(home, repository, ["Never edit generated files."]) == set()
    assert known(home, "/gone/" + "x" * 300, ["Never edit generated files."]) == set()


def test_a_known_candidate_ranks_last_even_when_it_is_proposed(home, repository):
    (repository / "CLAUDE.md").write_text(INSTRUCTIONS)
    home.say("Good morning.", workspace=str(repository))
    home.run_stages("raw_events")
    for text in ("Never edit generated files.", "Keep the changelog current."):
        home.memory.propose(text, author="agent", scope="workspace:tides")
    assert [(card.text, card.already_known) for card in home.memory.queue()] == [
        ("Keep the changelog current.", False),
        ("Never edit generated files.", True),
    ]


@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ("Run the tests with `make test` and `make test:slow …`, from `src/`.", True),
        ("Run the tests with `make test` and `make fuzz`, from the repository's root.", False),
        ("Lint with `make lint`, from the repository's root.", False),
    ],
)
def test_a_card_of_commands_is_known_when_the_file_names_them_all(home, repository, text, is_known):
    (repository / "AGENTS.md").write_text("```sh\nmake test\nmake test:slow -j4\nmake lint-docs\n```\n")
    home.say("hello", workspace=str(repository))
    home.run_stages("raw_events")
    card = {"type": "command", "text": text, "scope": "workspace:tides", "event_id": "a command", "replaces": []}

    assert bool(already_known(home.store, {"card": card})) == is_known
