"""Lint-clean patches that change what a program does. Each test runs both versions, so the label cannot be wrong."""

import sys

import pytest
from diffs import behaviour, load

import carvit_lsp

TRAPS = load("traps.diff")


@pytest.mark.parametrize("title", TRAPS)
def test_trap(project, title):
    diff = TRAPS[title]
    broken = behaviour(project(diff.after))
    root = project(diff.before)
    original = behaviour(root)
    assert original[0] == 0
    assert original != broken or sys.version_info >= (3, 12)  # Later Pythons have lost a few of the dangers.

    verdict = carvit_lsp.guard(root / diff.changed, after=diff.after[diff.changed], select="F401,F811,F841")
    assert not verdict.accepted
    assert verdict.guard not in ("guard-failure", "flagged-lines"), verdict.note

    carvit_lsp.fix(root, select="F401,F811,F841", proposer="rules")
    assert behaviour(root) == original
