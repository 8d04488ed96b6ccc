import pytest

from memory_assets.publish.agents.hooks.reminders import for_output, for_prompt, reminder

MEMORIES = {
    "migrations": "Database migrations are never edited once they are merged.",
    "draft": 'I keep asking: "open it as a draft PR".',
    "retry": "`retry_with_backoff` lives in the billing module.",
    "kiln": "窑炉温度不能超过一千度。",
    "brother": "My brother Tom is a nurse in Leeds.",
}
PITFALLS = {
    "stat": "`gh pr diff --stat` fails with `unknown flag: --stat`. `gh pr diff --name-only` worked.",
    "glob": "The shell is zsh: an unquoted glob that matches no file fails the command with `no matches found: …`.",
    "folder": "After `cd web`, `git add web/app.ts` fails with `fatal: pathspec … did not match any files`.",
    "python": "`python …` fails with `command not found: python`. `python3 …` worked.",
    "ticks": "`cargo lint` fails with `` error: no such command: `lint` ``.",
    "typed": "tox -e docs fails with unknown environment docs; use make docs.",
    "reworded": "Do not run `bun seed`, which says `Script not found seed`.",
    "bare": "Be careful with the staging database.",
}
KNOWN = [
    *(reminder(name, "user", "fact", text, text) for name, text in MEMORIES.items()),
    *(reminder(name, "user", "pitfall", text, text) for name, text in PITFALLS.items()),
]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("can you edit the last migration?", ["migrations"]),
        ("Looks good, and the header is finally aligned on narrow screens. Open draft PRs for both", ["draft"]),
        ("where do we retry with a backoff", ["retry"]),
        ("窑炉温度是多少", ["kiln"]),
        ("make the header sticky", []),
        ("yes please, go on with it", []),
        ('why?\n<pasted_content id="a1">edit merged migrations</pasted_content id="a1">', []),
        ("why?\n```\nedit merged migrations\n```", []),
        ("<task-notification>edit merged migrations</task-notification>", []),
        (
            "<system_instruction>Draft PRs.</system_instruction> edit the <a-b> migration",
            ["migrations"],
        ),
        ("open", []),
        ("", []),
    ],
)
def test_a_prompt_meets_the_memories_that_its_own_words_are_about(prompt, expected):
    assert [found.id for found in for_prompt(KNOWN, prompt, ())] == expected


def test_a_prompt_gets_the_three_closest_that_were_not_given():
    texts = [f"Glaze firing schedule {'extra words about clay'[:length]}" for length in (0, 5, 11, 22, 22)]
    known = [reminder(str(number), "user", "fact", text, text) for number, text in enumerate(texts[:4])]
    assert [found.id for found in for_prompt(known, "the glaze firing schedule", ())] == ["0", "1", "2"]
    assert [found.id for found in for_prompt(known, "the glaze firing schedule", {"0", "2"})] == ["1", "3"]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("gh pr diff 12 --stat | tail", "Exit code 1\nunknown flag: --stat\n\nUsage: gh pr diff", ["stat"]),
        ("ls src/*.vue", "(eval):1: no matches found: src/*.vue", ["glob"]),
        ("git add web/b.ts", "fatal: pathspec 'web/b.ts' did not match any files", ["folder"]),
        ("cd x && python -m http.server", "x" * 50_000 + "\nzsh: command not found: python", ["python"]),
        ("/usr/bin/cargo lint", "error: no such command: `lint`", ["ticks"]),
        ("tox -e docs", "ERROR: unknown environment 'docs'", ["typed"]),
        ("bun seed", 'error: Script not found "seed"', ["reworded"]),
        ("gh pr diff --files", "unknown flag: --files", []),
        ("gh pr diff", "unknown\nflag\n--stat", []),
        ("python3 x.py", "command not found: python3", []),
        ("cat notes.txt", "unknown flag: --stat", []),
        ("psql staging", "Be careful with the staging database.", []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_output_meets_the_pitfall_with_its_error_and_its_program(command, output, expected):
    assert [found.id for found in for_output(KNOWN, command, output)] == expected
