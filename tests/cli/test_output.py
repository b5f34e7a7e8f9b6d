"""What other programs read: patches, SARIF, GitHub's annotations, and the exit code."""

import json
import os

import pytest
from cli_runner import RULES, carvit, git
from systems import as_a_user, linux_only

UNUSED = "import os\n\nprint(1)\n"


def sarif(root):
    return json.loads(carvit(root, "fix", "--diff", "--output-format=sarif").stdout)["runs"][0]


@pytest.mark.parametrize(
    ("target", "applied_in", "fixed"), [(".", "sub", ["sub/b.py"]), ("..", ".", ["a.py", "sub/b.py"])]
)
def test_a_patch_applies_where_it_was_made_or_says_where(project, target, applied_in, fixed):
    root = project({"pyproject.toml": RULES, "a.py": UNUSED, "sub/b.py": UNUSED})
    git(root, "init", "-q")
    done = carvit(root / "sub", "fix", "--diff", target)
    git(root / applied_in, "apply", "-", stdin=done.stdout_bytes)
    assert [name for name in ("a.py", "sub/b.py") if (root / name).read_text() != UNUSED] == fixed
    assert (f"Apply it in {root}." in done.stderr) == (target == "..")


@pytest.mark.parametrize("mark", [".git", "GITHUB_WORKSPACE"])
def test_annotations_name_files_from_the_top_of_the_repository(project, monkeypatch, mark):
    root = project({"backend/pyproject.toml": RULES, "backend/a b.py": UNUSED})
    (root / mark).mkdir()
    monkeypatch.setenv("GITHUB_WORKSPACE", str(root) if mark != ".git" else "")
    (place,) = sarif(root / "backend")["results"][0]["locations"]
    assert place["physicalLocation"]["artifactLocation"]["uri"] == "backend/a%20b.py"
    assert ",file=backend/a b.py," in carvit(root / "backend", "fix", "--diff", "--output-format=github").stdout


def test_every_sarif_rule_has_what_github_requires(project):
    rules = sarif(project({"pyproject.toml": RULES, "a.py": UNUSED, "b.py": "def (\n"}))["tool"]["driver"]["rules"]
    assert [(rule["id"], rule["fullDescription"]["text"]) for rule in rules] == [
        ("F401", "Checks for unused imports."),
        ("file-error", "Carvit could not check a file."),
    ]
    assert all(rule["shortDescription"]["text"] and rule["help"]["text"] for rule in rules)


def test_code_in_a_sarif_message_is_neither_link_nor_placeholder(project):
    root = project({"pyproject.toml": RULES, "a.py": 'def f(a):\n    x = a["[a](b) {0}"]\n'})
    assert r'`a\["\[a\](b) {{0}}"\]`' in sarif(root)["results"][0]["message"]["text"]


@pytest.mark.parametrize("form", ["text", "concise", "json", "sarif", "github"])
def test_a_narrow_code_page_costs_no_output(project, form):
    root = project({"pyproject.toml": RULES, "a.py": "def f():\n    данные = 1\n    return 2\n"})
    done = as_a_user(root, "fix", "--diff", f"--output-format={form}", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "данные" in (str(json.loads(done.stdout)) if form in ("json", "sarif") else done.stdout)


@linux_only
@pytest.mark.parametrize("arguments", ["fix --diff", "fix", "fix --output-format=json", "stats", "--help"])
def test_output_that_cannot_be_written_is_exit_2(project, arguments):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = as_a_user(project({"pyproject.toml": RULES, "a.py": UNUSED}), *arguments.split(), stdout=full)
    assert (done.returncode, done.stderr) == (2, "carvit: Cannot write the output: No space left on device.\n")
