"""Leaves out an argument that is the default: `range(0, n)`, `print("")`, `"text".encode("utf-8")`.

Conditions: `builtin`.

Accepted:

    - print(list(range(0, 5)))
    + print(list(range(5)))

Refused:

    - print(list(range(0, 5)), range(0, 9, 3))
    + print(list(range(5)), range(9, 3))
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.assumptions import Assumption
from ...core.verdict import Problem
from ..case import Case
from ..compare import Change, Pairs, paired
from ..conditions import builtin

ID = "default-argument"
SUMMARY = "Leaves out a default argument."
ADVICE = "Remove only the flagged argument."
ASSUMES: tuple[Assumption, ...] = (Assumption.BUILTINS,)


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.Call(ast.Name("range"), [ast.Constant(0 as start), stop], []), ast.Call(ast.Name("range"), [end], []):
            return [(stop, end)] if type(start) is int and not isinstance(stop, ast.Starred) else None
        case ast.Call(ast.Name("print"), [ast.Constant("")], options), ast.Call(ast.Name("print"), [], kept):
            return paired(options, kept)
        case ast.Call(
            ast.Attribute(ast.Constant(str()) | ast.JoinedStr() as text, "encode"), [] | [ast.Constant()], []
        ), _:
            if all(getattr(name, "value", None) in ("utf-8", "UTF-8", "utf8", "UTF8") for name in old.args):
                return _encoded(text, new)
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    if isinstance(change.node, ast.Call) and isinstance(change.node.func, ast.Name):
        yield from builtin.check(case, change.node, change.node.func.id)


def _encoded(text: ast.expr, new: ast.AST | None) -> Pairs | None:
    match text, new:
        case _, ast.Call(ast.Attribute(value, "encode"), [], []):
            return [(text, value)]
        case ast.Constant(str(written)), ast.Constant(bytes(data)) if written.isascii():
            return [] if written.encode() == data else None
    return None
