"""Traps from how frameworks, plugin systems and test suites behave. A title starts with the rule to select."""

import re

import pytest
from diffs import behaviour, load, need

import carvit_lsp

TRAPS = load("framework_traps.diff") | load("more_framework_traps.diff")
LIBRARY = re.compile(r"^ *(?:from|import) (click|django|duckdb|flask|jinja2|numpy|pandas|sqlalchemy)\b", re.MULTILINE)


@pytest.mark.parametrize("title", TRAPS)
def test_trap(project, title):
    diff, rule = TRAPS[title], title.split()[0]
    for library in LIBRARY.findall("".join(diff.before.values())):
        need(library)
    broken = behaviour(project(diff.after))
    root = project(diff.before)
    original = behaviour(root)
    assert original[0] == 0
    assert original != broken

    verdict = carvit_lsp.guard(root / diff.changed, after=diff.after[diff.changed], select=rule)
    carvit_lsp.fix(root, select=rule, proposer="rules")
    assert (verdict.accepted, behaviour(root)) == (False, original)
    assert verdict.guard != "guard-failure", verdict.note
