"""`carvit_lsp.fix` and `carvit_lsp.guard`."""

import pytest
from cli_runner import RULES, SUSPECT

import carvit_lsp


def test_fix_reports_and_writes_only_without_diff(project):
    root = project({"a.py": "import os\nx = 1\n", "test_b.py": SUSPECT})
    preview = carvit_lsp.fix(str(root), diff=True, proposer="rules", select=["F"])
    assert (root / "a.py").read_text() == "import os\nx = 1\n"
    assert "-import os\n" in preview.files[0].diff
    assert [(result.status, result.guard, result.escalate) for result in preview.kept] == [("review", "suspect", True)]
    done = carvit_lsp.fix([root / "a.py"], proposer="rules")
    assert (done.exit_code, done.counts["deleted"], (root / "a.py").read_text()) == (0, 1, "x = 1\n")
    assert carvit_lsp.fix([]).checked == 0


@pytest.mark.parametrize(
    "change", [{"patch": [{"line": 1, "replace": ""}]}, {"patch": '[{"line": 1, "replace": ""}]'}, {"after": "x = 1\n"}]
)
def test_guard_takes_a_change_in_any_form(project, change):
    verdict = carvit_lsp.guard(project({"pyproject.toml": RULES, "a.py": "import os\nx = 1\n"}) / "a.py", **change)
    assert (verdict.accepted, verdict.rewrites, verdict.evidence) == (True, ("drop-import",), "static")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda root: carvit_lsp.fix(root / "absent.py"), "No such file"),
        (lambda root: carvit_lsp.fix(root, mode="tidy"), "logic or format"),
        (lambda root: carvit_lsp.fix(root, selct="F"), "Did you mean `select`"),
        (lambda root: carvit_lsp.guard(root / "absent.py", after=""), "No such file"),
        (lambda root: carvit_lsp.guard(root / "a.py"), "either a patch or"),
    ],
)
def test_mistakes_raise_one_kind_of_error(project, call, said):
    with pytest.raises(carvit_lsp.CarvitError, match=said):
        call(project({"pyproject.toml": RULES, "a.py": ""}))
