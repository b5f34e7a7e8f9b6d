"""The exact diffs that the built-in rewrites make, and what a batch holds back."""

import pytest
from diffs import load

import carvit_lsp

FIXES, HELD = load("fixes.diff"), load("held.diff")


def fix(root):
    return carvit_lsp.fix(root, select="F401,F811,F841", proposer="rules")


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("title", FIXES)
def test_fix(project, title, newline):
    before, after = (
        {name: text.replace("\n", newline).encode() for name, text in files.items()}
        for files in (FIXES[title].before, FIXES[title].after)
    )
    root = project(before)
    report = fix(root)
    assert {name: (root / name).read_bytes() for name in after} == after, [result.note for result in report.kept]
    assert not fix(root).fixed


@pytest.mark.parametrize("title", HELD)
def test_held_for_review(project, title):
    """The title starts with the guard that holds the patch, and the diff is the patch on offer."""
    diff = HELD[title]
    report = fix(project(diff.before))
    assert not report.fixed
    result = report.kept[0]
    assert (result.status, str(result.guard)) == ("review", title.partition(":")[0]), result.note
    assert result.after == diff.after[diff.changed]


def test_counts_deletions_renames_and_marks_apart(project):
    source = "import os\nfrom math import tau\ndef f(g):\n    a, b = g(), g()\n    return a\n"
    report = fix(project({"target.py": source, "main.py": "from target import tau\nprint(tau)\n"}))
    assert [report.counts[kind] for kind in ("deleted", "renamed", "marked")] == [1, 1, 1]


def test_suspects_are_listed_first(project):
    files = {
        "a.py": "def f(text):\n    size = len(text)\n    return 1\n",
        "test_z.py": "def test_it():\n    assert 1\ndef test_it():\n    assert 2\n",
    }
    assert [result.guard for result in fix(project(files)).kept] == ["suspect", "drop-store"]


@pytest.mark.parametrize(("terms", "expected"), [(100, "accepted"), (900, "review")])
def test_deep_nesting_is_fixed_or_named(project, terms, expected):
    report = fix(project({"deep.py": f"def f(g):\n    r = g({'+'.join(['g()'] * terms)})\n"}))
    (result,) = report.fixed + report.kept
    assert result.status == expected
    assert ("nests too deeply" in result.note) == (expected == "review")


def test_a_documented_star_parameter_keeps_its_name(project):
    root = project({"target.py": 'def f(**options):\n    """:param options: For subclasses."""\n    print(1)\n'})
    assert not carvit_lsp.fix(root, select="ARG001", proposer="rules").fixed
