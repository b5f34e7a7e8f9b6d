"""The node that a finding is about."""

import ast

from ...analysis.module import Module, once_per_module
from ..record import Task


def flagged_node(task: Task) -> ast.AST | None:
    """The `%` of a constant, the `if` or the `with` that starts where the finding does."""
    return _by_start(task.module).get(task.start)


@once_per_module
def _by_start(module: Module) -> dict[int, ast.AST]:
    percents = [n for n in module.nodes(ast.BinOp) if isinstance(n.op, ast.Mod) and isinstance(n.left, ast.Constant)]
    blocks = (*module.nodes(ast.If), *module.nodes(ast.With), *module.nodes(ast.AsyncWith))
    found: dict[int, ast.AST] = {module.start(node): node for node in (*percents, *blocks)}
    return found | {module.start(node.left): node for node in percents}
