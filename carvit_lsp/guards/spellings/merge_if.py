"""Joins nested `if` statements with `and`, or neighbouring branches that have the same body with `or`.

Nested statements must have no `else`, and the inner one must be all that the outer one holds.

Accepted:

      def ship(order):
    -     if order.paid:
    -         if order.packed or order.digital:
    -             order.send()
    +     if order.paid and (order.packed or order.digital):
    +         order.send()

Refused:

      def ship(order):
    -     if order.paid:
    -         if order.packed or order.digital:
    -             order.send()
    +     if order.paid and order.packed or order.digital:
    +         order.send()
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.assumptions import Assumption
from ...core.verdict import Problem
from ..case import Case
from ..compare import Change, Pairs

ID = "merge-if"
SUMMARY = "Joins the conditions in one `if`."
ADVICE = "Join the conditions in their order, with parentheses around an `or`, and keep the body."
ASSUMES: tuple[Assumption, ...] = (Assumption.TRUTH,)


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    if not (isinstance(old, ast.If) and isinstance(new, ast.If) and isinstance(new.test, ast.BoolOp)):
        return None
    operator = type(new.test.op)
    last, tests, wanted = old, _operands(old.test, operator), _operands(new.test, operator)
    while len(tests) < len(wanted) and (following := _inner(last) if operator is ast.And else _twin(last)):
        last, tests = following, tests + _operands(following.test, operator)
    if last is old or len(tests) != len(wanted):
        return None
    return [*zip(tests, wanted, strict=True), (last.body, new.body), (last.orelse, new.orelse)]


def check(case: Case, change: Change) -> Iterator[Problem]:
    yield from ()


def _operands(test: ast.expr, operator: type[ast.boolop]) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, operator):
        return [operand for value in test.values for operand in _operands(value, operator)]
    return [test]


def _inner(outer: ast.If) -> ast.If | None:
    match outer:
        case ast.If(body=[ast.If(orelse=[]) as inner], orelse=[]):
            return inner
    return None


def _twin(branch: ast.If) -> ast.If | None:
    match branch.orelse:
        case [ast.If() as following] if list(map(ast.dump, following.body)) == list(map(ast.dump, branch.body)):
            return following
    return None
