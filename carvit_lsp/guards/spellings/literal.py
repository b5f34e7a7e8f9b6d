"""Writes a literal for a call of `dict`, `list`, `tuple` or `set`, or for splitting a constant string.

The items stay the same, in the same order. Python builds a set of three or more constants in another way, which can
change the order of its numbers. Conditions: `builtin`.

Accepted:

    - sizes = dict(small=1, large=2)
    + sizes = {"small": 1, "large": 2}

Refused:

    - print(set([8, 0, 16, 1]))
    + print({8, 0, 16, 1})
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.values import is_literal
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt
from ..case import Case
from ..compare import Change, Pairs, paired
from ..conditions import builtin

ID = "literal"
SUMMARY = "Writes the collection as a literal."
ADVICE = "Write a literal of the same type, with the same items in the same order."
ASSUMES: tuple[Assumption, ...] = (Assumption.BUILTINS,)

_DISPLAYS = {"list": ast.List, "tuple": ast.Tuple, "set": ast.Set}


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.Call(func=ast.Name("dict"), args=[]), ast.Dict() if all(keyword.arg for keyword in old.keywords):
            items = [part for keyword in old.keywords for part in (ast.Constant(keyword.arg), keyword.value)]
            return paired(items, _items(new))
        case ast.Call(func=ast.Name("dict"), args=[ast.List(pairs) | ast.Tuple(pairs)], keywords=[]), ast.Dict():
            parts = [pair.elts for pair in pairs if isinstance(pair, (ast.Tuple, ast.List)) and len(pair.elts) == 2]
            return paired([part for pair in parts for part in pair], _items(new)) if len(parts) == len(pairs) else None
        case ast.Call(func=ast.Name(name), keywords=[]), ast.List() | ast.Tuple() | ast.Set():
            if type(new) is _DISPLAYS.get(name):
                match old.args:
                    case []:
                        return paired([], new.elts)
                    case [ast.List(elements) | ast.Tuple(elements)]:
                        return paired(elements, new.elts)
        case ast.Call(func=ast.Attribute(ast.Constant(str(text)), "split"), keywords=[]), ast.List():
            match old.args:
                case []:
                    return paired(list(map(ast.Constant, text.split())), new.elts)
                case [ast.Constant(str(separator))] if separator:
                    return paired(list(map(ast.Constant, text.split(separator))), new.elts)
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    call, new = change.node, change.new
    assert isinstance(call, ast.Call)
    if isinstance(call.func, ast.Name):
        yield from builtin.check(case, call, call.func.id)
    if isinstance(new, ast.Set) and len(new.elts) > 2 and all(map(is_literal, new.elts)):
        # The order of strings differs from run to run as it is.
        if not all(isinstance(getattr(element, "value", None), (str, bytes)) for element in new.elts):
            yield doubt(
                ID,
                call.lineno,
                f"As a literal, the set on line {call.lineno} may give its items in another order.",
                RUNNING_IT,
            )


def _items(display: ast.Dict) -> list[ast.expr | None]:
    return [part for pair in zip(display.keys, display.values, strict=True) for part in pair]
