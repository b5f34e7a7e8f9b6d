"""`carvit guard --staged` judges what will be committed, no more and no less."""

import pytest
from cli_runner import carvit, git

BOTH, ONE = "def a():\n    pass\n\n\nB = 1\n", "def a():\n    pass\n"
USER = "from shop import B\n\nprint(B)\n"


@pytest.fixture
def repository(project):
    def made(committed, staged, unstaged):
        root = project({"shop.py": BOTH, **committed})
        git(root, "init", "-q")
        git(root, "add", ".")
        git(root, "commit", "-qm", "first")
        git(project(staged), "add", ".")
        return project(unstaged)

    return made


@pytest.mark.parametrize(
    ("committed", "staged", "unstaged", "refused"),
    [
        ({}, {"shop.py": ONE}, {"scratch.py": "def half(\n"}, None),
        ({}, {"shop.py": ONE}, {"shop.py": "def half(\n"}, None),
        ({}, {"shop.py": ONE}, {"user.py": USER}, None),
        ({"user.py": USER}, {"shop.py": ONE}, {"user.py": ""}, "user.py:1"),
        ({}, {"shop.py": "def half(\n"}, {"shop.py": BOTH}, "does not compile"),
    ],
)
def test_only_what_is_staged_counts(repository, committed, staged, unstaged, refused):
    done = carvit(repository(committed, staged, unstaged), "guard", "--staged")
    assert done.exit_code == bool(refused) and (refused or "accepted 1 Python file") in done.stdout


def test_a_file_that_leaves_the_index_is_deleted(repository):
    git(root := repository({"user.py": USER}, {}, {}), "rm", "-q", "--cached", "shop.py")
    assert "shop.py (deleted)" in carvit(root, "guard", "--staged").stdout


def test_the_first_commit_of_a_project_below_the_top(project):
    root = project({"backend/pyproject.toml": "", "backend/a.py": "def half(\n", "other.py": "(\n"})
    git(root, "init", "-q")
    git(root, "add", ".")
    done = carvit(root / "backend", "guard", "--staged")
    assert done.stdout.startswith("a.py (added)") and "Refused 1 of 1" in done.stdout
