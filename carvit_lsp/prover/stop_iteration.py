"""Where a module shows that code can raise StopIteration. No assumption may cover that."""

import ast

from ..analysis.module import Module, once_per_module
from ..analysis.names import called_names, last_name

_STEPPING = frozenset({"next", "__next__", "send", "throw"})


def may_stop(module: Module, code: list[ast.AST]) -> bool:
    names = {name for each in code for node in ast.walk(each) for name in _stepped(module, node)}
    return bool(names) and not names.isdisjoint(_stoppers(module))


@once_per_module
def _stoppers(module: Module) -> set[str]:
    """The names of what can raise StopIteration: `next`, and the module's functions and aliases that lead to it."""
    uses = [(f.name, {name for node in ast.walk(f) for name in _stepped(module, node)}) for f in module.functions]
    for statement in module.nodes(ast.Assign):
        if isinstance(statement.value, (ast.Name, ast.Attribute, ast.Lambda)):
            names = {last_name(module, statement.value), *called_names(module, statement.value)}
            uses += [(last_name(module, target), names) for target in statement.targets]
    found = {*_STEPPING, "StopIteration"}
    while more := {name for name, used in uses if name not in found and not found.isdisjoint(used)}:
        found |= more
    return found - {""}


def _stepped(module: Module, node: ast.AST) -> list[str]:
    """What the node calls or raises. `next` with a default does not raise."""
    match node:
        case ast.Call(ast.Name("next"), [first, _]) if not isinstance(first, ast.Starred):
            return []
        case ast.Call(callee) | ast.Raise(ast.expr() as callee):
            return [last_name(module, callee), getattr(callee, "id", "")]
    return []
