"""Writes `a not in b` for `not a in b`, and `a is not b` for `not a is b`. Python defines them to be the same.

Accepted:

      def is_new(name, seen):
    -     return not name in seen
    +     return name not in seen

Refused:

      def is_new(name, seen):
    -     return not name in seen
    +     return name in seen
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.assumptions import Assumption
from ...core.verdict import Problem
from ..case import Case
from ..compare import Change, Pairs

ID = "negation"
SUMMARY = "Moves `not` into the comparison."
ADVICE = "Write `a not in b` or `a is not b`, with the same operands."
ASSUMES: tuple[Assumption, ...] = ()


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [first], [right])), ast.Compare(ops=[second]) as negated:
            if (type(first), type(second)) in ((ast.In, ast.NotIn), (ast.Is, ast.IsNot)):
                return [(left, negated.left), (right, negated.comparators[0])]
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    yield from ()
