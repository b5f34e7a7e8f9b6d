"""Pairs of versions with a label. Each label is checked by running both."""

import json
from pathlib import Path

import pytest
from diffs import behaviour, load

import carvit_lsp

CASES = Path(__file__).parents[1] / "cases"
PAIRS = [json.loads(line) for path in sorted(CASES.glob("*refactors.jsonl")) for line in path.read_bytes().splitlines()]
PITFALLS = load("pitfalls.diff")
PYTHON = {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'}


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["name"])
def test_pair(project, pair):
    runs = [behaviour(project({"target.py": pair[text], "main.py": pair["driver"]})) for text in ("after", "before")]
    assert (runs[0] == runs[1]) == (pair["expect"] == "good")

    (project(PYTHON) / "main.py").unlink()
    for options in ({"select": pair["rule"]}, {"refactor": True}):
        verdict = carvit_lsp.guard(project({}) / "target.py", after=pair["after"], **options)
        assert verdict.accepted == (pair["expect"] == "good"), verdict.note
        assert verdict.guard != "guard-failure", verdict.note


@pytest.mark.parametrize("title", PITFALLS)
def test_pitfall(project, title):
    diff = PITFALLS[title]
    changed, root = behaviour(project(diff.after)), project({**diff.before, **PYTHON})
    assert behaviour(root) != changed
    verdict = carvit_lsp.guard(root / diff.changed, after=diff.after[diff.changed], refactor=True)
    assert not verdict.accepted
    assert verdict.guard not in ("guard-failure", "compiles"), verdict.note
