"""Standard input, `--since`, SARIF and GitHub annotations."""

import json
import os

import pytest
from cli_runner import PROBE, RULES, SUSPECT, carvit, git, report

UNUSED = "import os\nx = 1\n"


def test_stdin_is_judged_in_its_project_and_nothing_is_written(project):
    root = project({"pyproject.toml": RULES, "a.py": "old = 1\n", "b.py": "from a import os\nprint(os)\n"})
    done = carvit(root, "fix", "--stdin-filename=a.py", "-", stdin="import os\nimport re\ndef f(): ...\n")
    assert "import os" in done.stdout and "import re" not in done.stdout
    assert "Fixed" in done.stderr and (root / "a.py").read_text() == "old = 1\n"


@pytest.mark.parametrize(
    ("arguments", "text", "printed", "code"),
    [
        (["new/a.py"], UNUSED, "x = 1\n", 0),
        (["a.py", "--output-format=json"], UNUSED, "x = 1\n", 0),
        (["a.py", "--mode=format"], "x=1", "x = 1\n", 0),
        (["a.py", "--diff"], UNUSED, "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1 @@\n-import os\n x = 1\n", 1),
        (["a.py"], "def f(:\n", "def f(:\n", 1),
        (["a.py"], "", "", 0),
        (["dist/a.py", "--force-exclude"], UNUSED, UNUSED, 0),
        (["a.py", "--force-exclude"], UNUSED, "x = 1\n", 0),
    ],
)
def test_stdout_is_only_the_file_or_its_diff(project, arguments, text, printed, code):
    done = carvit(project({"pyproject.toml": RULES}), "fix", "-", "--stdin-filename", *arguments, stdin=text)
    assert (done.stdout, done.exit_code) == (printed, code)


def test_stdin_needs_a_name(project):
    done = carvit(project({"pyproject.toml": RULES}), "fix", "-", stdin=UNUSED)
    assert (done.exit_code, "--stdin-filename" in done.stderr) == (2, True)


@pytest.fixture
def repository(project):
    names = ["same.py", "windows.py", "gone.py", "sub/edited.py", "sub/same.py"]
    root = project({"pyproject.toml": RULES, ".gitignore": "ignored.py\n", **dict.fromkeys(names, UNUSED)})
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(root, *command)
    (root / "gone.py").unlink()
    edits = {"sub/edited.py": UNUSED + "y = 2\n", "windows.py": UNUSED.replace("\n", "\r\n")}
    return project({"new.py": UNUSED, "ignored.py": UNUSED, **edits})


def test_since_takes_changed_and_untracked_files(repository):
    def fixed(folder, *paths):
        return [file["path"] for file in report(folder, "--diff", "--since=HEAD", *paths)["files"]]

    assert fixed(repository) == ["new.py", "sub/edited.py"]
    assert fixed(repository, "same.py", "sub") == ["sub/edited.py"]
    assert fixed(repository / "sub") == ["edited.py"]


@pytest.mark.parametrize("revision", ["absent", "--output=written", "--all", ""])
def test_since_takes_only_a_revision(repository, revision):
    done = carvit(repository, "fix", f"--since={revision}")
    assert (done.exit_code, "cannot find the revision" in done.stderr) == (2, True)
    assert not list(repository.glob("written*"))


@pytest.mark.skipif(os.name == "nt", reason="The commands are for a POSIX shell.")
def test_since_runs_no_command_from_the_repositorys_configuration(repository):
    (repository / ".gitattributes").write_text("*.py filter=own diff=own\n")
    for key in ("core.fsmonitor", "core.pager", "filter.own.clean", "diff.own.textconv", "diff.external"):
        git(repository, "config", key, "touch ran; cat")
    assert report(repository, "--since=HEAD")["summary"]["fixed"] == 2
    assert carvit(repository, "fix", "--since=:same.py").exit_code == 2
    assert not (repository / "ran").exists()


def test_sarif_lists_what_is_left_to_do(project):
    root = project({"pyproject.toml": RULES, "a b.py": "import os\n" + PROBE, "broken.py": "(", "test_c.py": SUSPECT})

    def results(*arguments):
        log = json.loads(carvit(root, "fix", "--output-format=sarif", *arguments).stdout)
        (run,) = log["runs"]
        assert log["version"] == "2.1.0"
        assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {r["ruleId"] for r in run["results"]}
        return [
            (result["ruleId"], result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"])
            for result in run["results"]
            for place in [result["locations"][0]["physicalLocation"]]
        ]

    others = [("file-error", "error", "broken.py", 1), ("F811", "error", "test_c.py", 5)]
    assert results("--diff") == [("F401", "warning", "a%20b.py", 3), ("F401", "warning", "a%20b.py", 1), *others]
    assert results() == [("F401", "warning", "a%20b.py", 2), *others]


def test_github_commands_are_escaped(project):
    root = project({"pyproject.toml": RULES, "a,100%.py": UNUSED})
    assert carvit(root, "fix", "--diff", "--output-format=github").stdout == (
        "::warning title=carvit (F401),file=a%2C100%25.py,line=1,endLine=1,col=8,endColumn=10::"
        "`os` imported but unused%0A`carvit fix` fixes this. Deletes the import of `os`.\n"
    )
