"""The points of a program that a run must reach for a piece of it to count as run.

A line is too coarse: `def f(): return 1`, `a and b` and `[g(x) for x in ()]` all run in part.
"""

import ast
from collections.abc import Collection, Iterator
from itertools import pairwise

from ..analysis.module import Module
from ..analysis.scopes import DEFINITIONS, FUNCTIONS
from .changes import Touched

Point = ast.stmt | ast.expr
"""It is reached when it starts to run. A parameter's default is reached when a call uses it."""

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_HOOKS = ("__del__", "__enter__", "__init_subclass__", "__set_name__", "__prepare__")


class Unwatchable(Exception):
    """No probe can show that the node ran."""

    def __init__(self, node: ast.AST) -> None:
        self.node = node


def of_change(module: Module, side: Touched, other: Touched, *, is_old: bool) -> Iterator[Point]:
    moved = {ast.dump(part) for node in other.whole for part in ast.walk(node) if isinstance(part, Point)}
    for node in side.heads:
        yield _body(node) if isinstance(node, FUNCTIONS) else _anchor(module, node)
    for node in side.whole:
        yield _anchor(module, node)
        if not (is_old and isinstance(node, DEFINITIONS)):  # A dead twin's body cannot run.
            yield from (_anchor(module, branch) for branch in _branches(node, moved))


def of_statement_at(module: Module, line: int) -> Point:
    statements = [node for node in ast.walk(module.tree) if isinstance(node, ast.stmt)]
    around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
    if not (found := max(around, key=lambda node: node.lineno, default=next(iter(statements), None))):
        raise Unwatchable(module.tree)
    return _anchor(module, found)


def of_lines(module: Module, lines: Collection[int], *, with_bodies: bool) -> Iterator[Point]:
    """Everything that starts on the lines. `with_bodies`, a definition counts as run only once it is called."""
    for node in ast.walk(module.tree):
        if getattr(node, "lineno", 0) not in lines or not (parent := module.parent(node)):
            continue
        is_first = getattr(parent, "lineno", 0) not in lines
        if is_first or isinstance(node, (ast.stmt, ast.ExceptHandler)) or _is_conditional(module, node):
            yield _anchor(module, node)
        if isinstance(parent, ast.arguments):
            yield _anchor(module, node)
        if with_bodies and isinstance(node, FUNCTIONS):
            yield _body(node)
        elif with_bodies and isinstance(node, ast.ClassDef):
            yield from (_body(part) for part in node.body if isinstance(part, FUNCTIONS) and part.name in _HOOKS)


def of_expression(module: Module, code: str, lines: Collection[int]) -> list[ast.expr]:
    """Each place that has this expression, on the lines or else in their statements."""
    statements = {module.statement(of_statement_at(module, line)) for line in lines}
    parts = (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.expr))
    wanted = ast.parse(f"({code})", mode="eval").body
    alike = [node for node in parts if type(node) is type(wanted) and ast.dump(node) == ast.dump(wanted)]
    found = [node for node in alike if node.lineno in lines] or alike
    for node in found or [wanted]:
        if not (found and _can_be_wrapped(node)) or any(_is_text(module, part) for part in module.ancestry(node)):
            raise Unwatchable(node)
    return found


def _is_text(module: Module, node: ast.AST) -> bool:
    """A probe cannot stand in an f-string, and would show in an annotation."""
    parent = module.parent(node)
    return isinstance(parent, ast.JoinedStr) or any(getattr(parent, f, None) is node for f in ("annotation", "returns"))


def _branches(node: ast.AST, moved: Collection[str]) -> Iterator[ast.AST]:
    """The parts that need not run when the node does. Of code that only moved, reaching its start is enough."""
    optional = _optional_parts(node)
    for child in ast.iter_child_nodes(node):
        has_moved = isinstance(child, Point) and ast.dump(child) in moved
        if child in optional or (isinstance(child, ast.stmt) and not has_moved):
            yield child
        if not has_moved:
            yield from _branches(child, moved)


def _optional_parts(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.BoolOp():
            return [*node.values[1:]]
        case ast.Compare():
            return [*node.comparators[1:]]
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.Lambda():
            return [node.body]
        case ast.Assert(msg=ast.expr() as message):
            return [message]
        case ast.comprehension():
            return [node.iter, *node.ifs]
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return [_body(node)]
    return [first for name in ("body", "orelse", "finalbody") for first in getattr(node, name, [])[:1]]


def _is_conditional(module: Module, node: ast.AST) -> bool:
    return node in _optional_parts(module.parent(node) or node)


def _anchor(module: Module, node: ast.AST) -> Point:
    """The nearest point whose start shows that the node is in play."""
    if isinstance(node, (ast.ExceptHandler, ast.match_case)):
        return _body(node)
    start, is_conditional = _outside_f_strings(module, node), False
    for child, parent in pairwise(module.ancestry(start)):
        if isinstance(child, ast.stmt):
            break
        if is_conditional and isinstance(parent, (ast.arguments, ast.ExceptHandler, *FUNCTIONS)):
            break
        if isinstance(parent, ast.arguments):
            function = module.parent(parent)
            assert function
            return child if isinstance(child, ast.expr) and isinstance(function, FUNCTIONS) else _body(function)
        if isinstance(parent, (*FUNCTIONS, ast.ExceptHandler)) or isinstance(child, ast.arguments):
            return _body(parent)
        if isinstance(child, ast.pattern) and isinstance(parent, ast.match_case):
            return _body(parent)
        if isinstance(parent, (ast.For, ast.AsyncFor)) and child is parent.target:
            return _body(parent)
        if isinstance(parent, _COMPREHENSIONS) and isinstance(child, ast.comprehension):
            if start is child or child.target in module.ancestry(start):
                return _anchor(module, _body(parent))
        is_conditional |= child in _optional_parts(parent)
        is_stored_as_text = isinstance(parent, ast.AnnAssign) and child is parent.annotation
        if isinstance(parent, ast.ClassDef) or is_stored_as_text:
            if is_conditional:
                raise Unwatchable(node)
            start = parent
    return next(part for part in module.ancestry(start) if isinstance(part, Point) and _can_be_wrapped(part))


def _outside_f_strings(module: Module, node: ast.AST) -> ast.AST:
    """Before Python 3.12, an f-string cannot hold a probe."""
    chain = list(module.ancestry(node))
    depth = max((depth for depth, part in enumerate(chain) if isinstance(part, ast.JoinedStr)), default=0)
    for part in chain[:depth]:
        if _is_conditional(module, part) or isinstance(part, (ast.arguments, ast.comprehension)):
            raise Unwatchable(node)
    return chain[depth]


def _body(node: ast.AST) -> Point:
    """The first thing to run inside a function, a block or a comprehension."""
    inner = next(getattr(node, name) for name in ("body", "elt", "key") if hasattr(node, name))
    first: Point = inner[0] if isinstance(inner, list) else inner
    return first


def _can_be_wrapped(node: Point) -> bool:
    parts = [node, *node.elts] if isinstance(node, ast.Tuple) else [node]
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and not any(isinstance(part, (ast.Slice, ast.Starred)) for part in parts)
