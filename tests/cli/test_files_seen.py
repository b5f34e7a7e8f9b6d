"""Every front door sees ruff's files, and one that cannot be read stops no other."""

import json
import os

import pytest
from cli_runner import RULES, carvit, git, report
from systems import as_a_user, linux_only, posix_only

from carvit_lsp.core.settings import Settings
from carvit_lsp.fixer.fixer import Fixer

UNUSED, FIXED = "import os\n\nprint(1)\n", "print(1)\n"
BROKEN = '[project]\nname = "{{ name }}"\n{% if typed %}\n'


def errors(done):
    return {file["path"]: file["error"] for file in json.loads(done.stdout)["files"] if file["error"]}


def test_what_the_settings_add_is_fixed_and_guarded(project):
    added = '[tool.ruff]\nextend-include = ["bin/*", "*.wsgi"]\nextension = {tac = "python", qmd = "markdown"}\n'
    names = ("bin/tool", "app.wsgi", "serve.tac")
    root = project(
        {"pyproject.toml": added + RULES, "notes.qmd": "(", "other.cgi": UNUSED} | dict.fromkeys(names, UNUSED)
    )
    assert carvit(root, "fix").exit_code == 0
    assert [(root / name).read_text() for name in (*names, "other.cgi")] == [FIXED] * 3 + [UNUSED]
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "commit", "-qm", "first")
    project({"app.wsgi": "print(\n", "other.cgi": "print(\n"})
    assert "Refused 1 of 1" in carvit(root, "guard", "--since=HEAD").stdout


@pytest.mark.parametrize(
    ("patterns", "seen"),
    [
        ('["new/**/*.py"]', ["new/a.py", "new/deep/b.py"]),
        ('["{new,old}/*.py"]', ["new/a.py", "new/deep/b.py", "old/c.py"]),
        ('["./old/c.py", "t*.py"]', ["old/c.py", "top.py"]),
    ],
)
def test_an_editor_lints_what_include_names(project, patterns, seen):
    names = ["new/a.py", "new/deep/b.py", "old/c.py", "top.py"]
    root = project({"pyproject.toml": f"[tool.ruff]\ninclude = {patterns}\n{RULES}"} | dict.fromkeys(names, UNUSED))
    fixer = Fixer(root, Settings())
    assert [name for name in names if fixer.check(root / name, UNUSED, honour_excludes=True).findings] == seen
    assert [file["path"] for file in report(root, "--diff")["files"]] == seen


@linux_only
def test_what_cannot_be_read_or_named_is_reported_and_stops_nothing(project):
    files = {"a.py": "print(f'a')\n", "two\nlines.py": "print(f'a')\n", "bad\udcff.py": UNUSED, "skipped/b.py": ""}
    root = project(
        {"pyproject.toml": f'[tool.ruff]\nexclude = ["skipped"]\n{RULES}', "closed/c.py": "", "d.py": "", **files}
    )
    (root / "loop.py").symlink_to("loop.py")
    (root / "dangling.py").symlink_to("gone.py")
    for name in ("closed", "skipped", "d.py"):
        (root / name).chmod(0)
    done = as_a_user(root, "fix", "--output-format=json")
    causes = {
        "bad\ufffd.py": "UTF-8",
        "closed": "denied",
        "d.py": "denied",
        "dangling.py": "to nothing",
        "loop.py": "circle",
    }
    assert done.returncode == 2 and errors(done).keys() == causes.keys()
    assert all(cause in errors(done)[name] for name, cause in causes.items())
    assert [(root / name).read_text() for name in ("a.py", "two\nlines.py")] == ["print('a')\n"] * 2
    named = as_a_user(root, "fix", "--output-format=json", "loop.py", "closed/c.py", "a.py")
    assert (errors(named).keys(), json.loads(named.stdout)["checked"]) == ({"loop.py", "closed/c.py"}, 1)
    for name in ("closed", "skipped"):
        (root / name).chmod(0o700)


@pytest.mark.parametrize(("excluded", "code"), [('["template"]', 0), ("[]", 2)])
def test_another_projects_broken_settings_stop_only_its_files(project, excluded, code):
    settings = f"[tool.ruff]\nextend-exclude = {excluded}\n{RULES}"
    root = project(
        {"pyproject.toml": settings, "a.py": UNUSED, "template/pyproject.toml": BROKEN, "template/b.py": UNUSED}
    )
    done = carvit(root, "fix", "--force-exclude", "--output-format=json", "a.py", "template/b.py")
    assert (done.exit_code, list(errors(done))) == (code, ["template/b.py"] * bool(code))
    assert [(root / name).read_text() for name in ("a.py", "template/b.py")] == [FIXED, UNUSED]


def test_a_rule_with_a_name_and_no_code_is_no_syntax_error(project):
    name = "unnecessary-reversed-call-around-sorted"
    settings = f'[tool.ruff.lint]\npreview = true\nselect = ["F", "{name}"]\nunfixable = ["{name}"]\n'
    root = project({"pyproject.toml": settings, "a.py": "import os\n\nprint(reversed(sorted(input())))\n"})
    (file,) = report(root, "--proposer=rules")["files"]
    assert [[result["code"] for result in file[kind]] for kind in ("fixed", "kept")] == [["F401"], [name]]
    assert "unfixable" in file["kept"][0]["note"]


@posix_only
def test_a_missing_ruff_is_a_message(project, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("site")).joinpath("sitecustomize.py").write_text(
        "import sys\nsys.modules['ruff'] = None\n"
    )
    done = as_a_user(project({"a.py": UNUSED}), "fix", env=os.environ | {"PYTHONPATH": str(folder)})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "pip install ruff" in done.stderr
