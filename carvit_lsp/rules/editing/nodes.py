"""The node that a finding is about."""

import ast
from collections.abc import Iterator
from typing import TypeVar

from ...analysis.module import Module, once_per_module
from ...analysis.scopes import Scope
from ...core.finding import Splice
from ..record import Task

N = TypeVar("N", bound=ast.AST)


def flagged(task: Task, kind: type[N]) -> N | None:
    """The innermost node of that kind in which the finding starts."""
    around = _holding(task.module, kind, task.finding.line, task.start)
    return min(around, key=lambda node: task.module.end(node) - task.module.start(node), default=None)


def flagged_node(task: Task) -> ast.AST | None:
    """The `%` of a constant, the `if` or the `with` that starts where the finding does."""
    return _by_start(task.module).get(task.start)


def replacing(module: Module, node: ast.AST, text: str) -> Splice:
    return Splice(module.start(node), module.end(node), text)


def names_in_use(module: Module, scope: Scope) -> set[str]:
    """Those that the scope's code, or any inside it, binds or reads."""
    return {item.name for item in module.scopes.mentions if scope in item.written_in.outwards()}


def _holding(module: Module, kind: type[N], line: int, offset: int) -> Iterator[N]:
    near = (node for node in module.nodes(kind) if getattr(node, "lineno", 0) <= line <= getattr(node, "end_lineno", 0))
    return (node for node in near if module.start(node) <= offset < module.end(node))


@once_per_module
def _by_start(module: Module) -> dict[int, ast.AST]:
    percents = [n for n in module.nodes(ast.BinOp) if isinstance(n.op, ast.Mod) and isinstance(n.left, ast.Constant)]
    blocks = (*module.nodes(ast.If), *module.nodes(ast.With), *module.nodes(ast.AsyncWith))
    found: dict[int, ast.AST] = {module.start(node): node for node in (*percents, *blocks)}
    return found | {module.start(node.left): node for node in percents}
