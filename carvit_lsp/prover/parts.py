"""Finds the expressions in which two versions of a function differ, where all around them is written alike.

If each pair does the same whatever the variables hold, so do the functions. That proof is far shorter than the whole.
"""

import ast
from collections.abc import Iterable
from functools import partial

from ..analysis.module import Module, walked
from ..analysis.scopes import COMPREHENSIONS, DEFINITIONS

Pairs = list[tuple[ast.expr, ast.expr]]

_VALUES = (ast.BinOp, ast.Call, ast.JoinedStr, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.SetComp, ast.DictComp)
"""Python compiles these alike wherever they stand. Not so a condition, or a constant or a tuple beside `%`."""
_CLOSED = (*DEFINITIONS, *COMPREHENSIONS, ast.Lambda, ast.JoinedStr, ast.pattern)
"""Their parts have another scope, or are no plain expressions."""
_NEED_THE_FRAME = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


def differing_parts(before: Module, after: Module, old: object, new: object) -> Pairs | None:
    """The smallest such pairs in two blocks, nodes or fields. None if they differ in any other way."""
    if isinstance(old, list) and isinstance(new, list):
        return _joined(map(partial(differing_parts, before, after), old, new)) if len(old) == len(new) else None
    if not (isinstance(old, ast.AST) and isinstance(new, ast.AST)):
        return [] if type(old) is type(new) and old == new else None
    found = _inside(before, after, old, new) if type(old) is type(new) else None
    if found is None and isinstance(old, _VALUES) and isinstance(new, _VALUES):
        return [(old, new)] if _stands_alone(before, old) and _stands_alone(after, new) else None
    return found


def _inside(before: Module, after: Module, old: ast.AST, new: ast.AST) -> Pairs | None:
    if isinstance(old, _CLOSED):
        return [] if ast.dump(old) == ast.dump(new) else None
    if isinstance(old, ast.stmt) and before.text(old) == after.text(new):
        return []
    parts = {name: differing_parts(before, after, getattr(old, name), getattr(new, name)) for name in old._fields}
    return None if parts.get("annotation") else _joined(parts.values())


def _joined(found: Iterable[Pairs | None]) -> Pairs | None:
    joined: Pairs = []
    for pairs in found:
        if pairs is None:
            return None
        joined += pairs
    return joined


def _stands_alone(module: Module, node: ast.expr) -> bool:
    parent = module.parent(node)
    is_a_template = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod) and parent.left is node
    return not is_a_template and not any(map(_needs_its_place, walked(node)))


def _needs_its_place(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return node.id in ("super", "__class__")
    is_a_target = isinstance(node, ast.List) and not isinstance(node.ctx, ast.Load)
    return is_a_target or isinstance(node, _NEED_THE_FRAME) or bool(getattr(node, "is_async", False))
