import pytest

from memory_assets.sources.reading.remotes import remote_shown

PUSHED = "To git.example:ines/kiln.git\n   a..b  main -> main"


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("git remote -v", "fork\thttps://git.example/x/y (fetch)\norigin\tgit@git.example:ines/kiln.git (fetch)"),
        ("git remote get-url origin", "https://ines:hunter2@git.example/Ines/Kiln.git\n"),
        ("git add . && git push", PUSHED),
        ("cd /code/kiln && git push", PUSHED),
        ("git pull", "From https://git.example/ines/kiln\n * branch main -> FETCH_HEAD\n   a..b  main -> origin/main"),
        ("gh pr create --fill", "https://git.example/ines/kiln/pull/4\n"),
        ("glab mr create", "https://git.example/ines/kiln/-/merge_requests/4\n"),
    ],
)
def test_the_remote_that_git_names(command, printed):
    assert remote_shown(command, printed, "/code/kiln") == "git.example/ines/kiln"


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("cat README.md", PUSHED),
        ("cd ../blog && git push", PUSHED),
        ("git -C ../blog push", PUSHED),
        ("git push backup", "To ../mirror.git"),
        ("git fetch template", "From git.example:acme/starter\n * [new branch] main -> template/main"),
        ("gh pr view 4", "https://git.example/other/tool/pull/4"),
        ("gh pr create --repo other/tool", "https://git.example/other/tool/pull/4"),
    ],
)
def test_another_repository_is_not_taken_for_this_one(command, printed):
    assert remote_shown(command, printed, "/code/kiln") is None
