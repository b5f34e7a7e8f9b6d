"""What `__all__` says."""

import ast
from dataclasses import dataclass

from .module import Module, once_per_module
from .names import chain
from .scopes import Binding, Read


@dataclass(frozen=True)
class Exports:
    """`names` are the strings that go into `__all__`. Unless `is_complete`, code adds others at run time."""

    line: int
    names: frozenset[str]
    is_complete: bool


@once_per_module
def exports(module: Module) -> Exports | None:
    top = module.scopes.module
    mentions: list[Binding | Read] = [*top.bindings.get("__all__", []), *top.reads.get("__all__", [])]
    if not mentions:
        return None
    names: set[str] = set()
    is_complete = True
    for mention in mentions:
        statement = module.statement(mention.node)
        values: list[ast.expr]
        match statement:
            case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                values = [value]
            case ast.Expr(value=ast.Call(func=method, args=values)) if chain(method)[0] is mention.node:
                pass
            case _:
                is_complete = False
                continue
        for part in (part for value in values for part in ast.walk(value)):
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                names.update(part.value.replace(",", " ").split())
            elif isinstance(part, ast.Name) and part.id != "__all__":
                is_complete = False
    return Exports(min(mention.line for mention in mentions), frozenset(names), is_complete)


def star_gives(declared: Exports | None, name: str) -> bool:
    """Whether `from module import *` may give a name that the module binds."""
    return not name.startswith("_") if declared is None else name in declared.names or not declared.is_complete
