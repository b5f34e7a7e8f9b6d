"""Changes the text and leaves the syntax tree as it is, apart from a string's `u` prefix. This fits any rule.

It covers white space, parentheses, quotes, escapes and `elif`. Comments may be wrapped anew, and one that is itself the
finding may change as ruff's safe fix changes it. Conditions: `positions`, `version`.

Accepted:

    - pattern = "\\d+"
    + pattern = r"\\d+"

Refused:

    - pattern = "\\d+\\n"
    + pattern = r"\\d+\\n"
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.assumptions import Assumption
from ...core.verdict import Problem
from ..case import Case
from ..compare import Change, Pairs

ID = "layout"
SUMMARY = "Leaves the syntax tree as it is."
ADVICE = "Change only how the code is written, and no value."
ASSUMES: tuple[Assumption, ...] = ()


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    """Where the trees are equal, there is nothing to explain."""
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    yield from ()
