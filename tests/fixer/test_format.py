"""`carvit fix --mode format`."""

import pytest
from cli_runner import RULES, carvit, report
from scripted_model import ScriptedModel

UNTIDY = "#!/usr/bin/env python\n'''Adds.'''\nimport os\nx=1+2 #why\n"
TIDY = '#!/usr/bin/env python\n"""Adds."""\n\nimport os\n\nx = 1 + 2  # why\n'


def test_ruff_formats_and_a_second_run_changes_nothing(project):
    root = project({"pyproject.toml": RULES, "a.py": UNTIDY, "empty.py": ""})
    assert carvit(root, "fix", "--mode=format", "--diff").exit_code == 1
    assert (root / "a.py").read_text() == UNTIDY
    done = carvit(root, "fix", "--mode=format")
    assert (done.exit_code, (root / "a.py").read_text()) == (0, TIDY)
    assert "Fixed 1 (1 formatted) in 2 files." in done.output
    assert report(root, "--mode=format")["files"] == []


def test_format_excludes_hold_unless_a_file_is_named(project):
    root = project({"pyproject.toml": RULES + '[tool.ruff.format]\nexclude = ["a.py"]\n', "a.py": UNTIDY})
    assert report(root, "--mode=format")["files"] == []
    assert report(root, "--mode=format", "--force-exclude", "a.py")["files"] == []
    assert report(root, "--mode=format", "a.py")["summary"]["formatted"] == 1


def test_a_models_faithful_rewrite_is_accepted(project):
    root = project({"a.py": UNTIDY})
    with ScriptedModel([{"file": TIDY}]) as model:
        done = carvit(root, "fix", "--mode=format", "--proposer=model", url=model.url)
    assert (done.exit_code, (root / "a.py").read_text()) == (0, TIDY), done.output


@pytest.mark.parametrize(
    ("lost", "said"),
    [('"""Adds."""\n', "docstring"), ("  # why", "#why"), ("#!/usr/bin/env python\n", "shebang"), (" + 2", "code")],
)
def test_a_models_rewrite_that_drops_something_is_rejected(project, lost, said):
    root = project({"a.py": UNTIDY})
    with ScriptedModel([{"file": TIDY.replace(lost, "")}]) as model:
        (file,) = report(root, "--mode=format", "--proposer=model", url=model.url)["files"]
    assert [(result["status"], said in result["note"]) for result in file["kept"]] == [("rejected", True)], file
    assert (root / "a.py").read_text() == UNTIDY
