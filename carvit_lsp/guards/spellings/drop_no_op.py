"""Deletes a `pass` or `...` that is not needed, or a `return` that ends a function, or writes `return` for
`return None`.

Accepted:

      def greet():
          print("hello")
    -     return None

Refused:

      def greet():
          print("hello")
    -     pass; return "hello"
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.scopes import FUNCTIONS
from ...core.assumptions import Assumption
from ...core.verdict import Problem
from ..case import Case
from ..compare import Change, Pairs

ID = "drop-no-op"
SUMMARY = "Deletes code that does nothing."
ADVICE = "Remove only the flagged statement."
ASSUMES: tuple[Assumption, ...] = ()


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.Pass(), None:
            return []
        case ast.Expr(ast.Constant(value)), None if value is ...:
            return []
        case ast.Return(None | ast.Constant(None)), None:
            function = before.parent(old)
            return [] if isinstance(function, FUNCTIONS) and function.body[-1] is old else None
        case ast.Return(ast.Constant(None)), ast.Return(None):
            return []
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    yield from ()
