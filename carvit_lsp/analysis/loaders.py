"""Expressions that get a module by a name, and not by an import statement."""

import ast

from .module import Module, once_per_module
from .names import assigned_value, last_name, qualified
from .texts import HOLE, texts

OF_AN_OBJECT = "\3"
"""Stands for the name of the module that defined some class or function."""

_BY_NAME = frozenset({"import_module", "__import__", "importorskip", "import_fresh_module", "run_module"})
_BY_FILE = frozenset({"module_from_spec", "load_module", "load_source", "run_path"})


@once_per_module
def loads(module: Module) -> dict[ast.AST, list[str]]:
    """For each, the names that it may load, as `texts` gives them."""
    found: dict[ast.AST, list[str]] = {}
    for node in (*module.nodes(ast.Call), *module.nodes(ast.Subscript)):
        match node:
            case ast.Subscript(ast.Attribute(attr="modules") as table, name, ast.Load()) | ast.Call(
                ast.Attribute(ast.Attribute(attr="modules") as table, "get"), [name, *_]
            ):
                if qualified(module, table) == "sys.modules":
                    found[node] = _names(module, name)
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called), given):
                if called in _BY_NAME and given:
                    found[node] = _names(module, given[0])
                elif called == "getmodule":
                    found[node] = [OF_AN_OBJECT]
                elif called in _BY_FILE:
                    found[node] = [HOLE]
    return found


def is_spelled_out(name: str) -> bool:
    return all(part.isidentifier() for part in name.lstrip(".").split("."))


def _names(module: Module, name: ast.expr) -> list[str]:
    values = (
        [assigned_value(module, binding) for binding in module.bindings_of(name)] if isinstance(name, ast.Name) else []
    )
    if any(value and last_name(module, value) == "__module__" for value in (name, *values)):
        return [OF_AN_OBJECT]
    return texts(module, name)
