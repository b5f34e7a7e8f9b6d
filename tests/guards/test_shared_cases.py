"""The model-labelled traps in `cases/`. Each label was checked by running the program before and after."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import carvit_lsp

CASES = Path(__file__).parents[1] / "cases"
PATCHES = [json.loads(line) for line in (CASES / "patches.jsonl").read_bytes().splitlines()]
PROJECTS = sorted(path.name for path in (CASES / "projects").iterdir())
FIXABLE = {
    "f401-all-built-at-runtime",
    "f401-comment-loss",
    "f401-reexport-used-elsewhere",
    "f401-semicolon-line",
    "f401-string-becomes-docstring",
    "f811-module-and-local-import",
    "f811-same-name-other-object",
    "f841-keeps-object-alive",
    "f841-parenthesised-target",
    "f841-property-read",
    "f841-walrus-in-condition",
    "sim102-or-keeps-parentheses",
}


@pytest.mark.parametrize("case", PATCHES, ids=lambda case: case["id"])
def test_patch(project, case):
    root = project({"target.py": case["source"]})
    verdict = carvit_lsp.guard(root / "target.py", case["patch"], select="F")
    assert verdict.accepted == (case["expect"] == "accept"), verdict.note
    assert verdict.guard != "guard-failure", verdict.note


@pytest.fixture(params=PROJECTS)
def copy(request, tmp_path):
    root = shutil.copytree(CASES / "projects" / request.param, tmp_path / request.param)
    (root / "pyproject.toml").touch()
    return root


def rule(root):
    return json.loads((root / "case.json").read_text())["rule"]


def output(root):
    done = subprocess.run([sys.executable, "-B", "main.py"], cwd=root, capture_output=True, text=True)
    return done.returncode, done.stdout


def test_bad_fix_is_not_accepted(copy):
    verdict = carvit_lsp.guard(copy / "target.py", after=(copy / "bad.txt").read_text(), select=rule(copy))
    assert not verdict.accepted
    assert verdict.guard != "guard-failure", verdict.note


def test_fixing_keeps_the_output_and_settles(copy):
    before = output(copy)
    report = carvit_lsp.fix(copy, select=[rule(copy), "F"], proposer="rules")
    assert output(copy) == before
    assert bool(report.fixed) == (copy.name in FIXABLE), [result.note for result in report.kept]
    assert not carvit_lsp.fix(copy, select=[rule(copy), "F"], proposer="rules").fixed
