"""A name that a rewrite takes for a builtin is the builtin.

No scope around it binds the name, no star import can, this module does not replace it among the builtins, and no
other file patches it into this module.

Accepted:

    - sizes = list()
    + sizes = []

Refused:

      from containers import *
    - sizes = list()
    + sizes = []
    == containers.py
      from collections import UserList as list
"""

import ast
from collections.abc import Iterator

from ...analysis.imports import imports
from ...analysis.module import BUILTINS, Module, once_per_module
from ...analysis.names import last_name
from ...analysis.scopes import line_of
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt, fault
from ..case import Case
from ..facts import Facts

ID = "builtin"


def check(case: Case, at: ast.AST, name: str) -> Iterator[Problem]:
    """`at` is the node of the old tree where the name is, or will be, read."""
    line = line_of(at)
    if bound := _binding_line(case.before, at, name):
        yield fault(ID, line, f"On line {line}, `{name}` is the one from line {bound}, not the builtin. Keep the code.")
    elif star := star_line(case.before, case.facts, name):
        yield doubt(
            ID, line, f"The star import on line {star} may replace the builtin `{name}` on line {line}.", RUNNING_IT
        )
    elif replaced := _replaced(case.before).get(name):
        yield doubt(ID, line, f"Line {replaced} may replace the builtin `{name}` on line {line}.", RUNNING_IT)
    elif patcher := case.facts.patching(name):
        yield doubt(ID, line, f"`{name}` on line {line} may not be the builtin: {patcher}.", patcher)


def is_builtin(module: Module, facts: Facts, at: ast.AST, name: str) -> bool:
    return not (_binding_line(module, at, name) or star_line(module, facts, name) or name in _replaced(module))


def _binding_line(module: Module, at: ast.AST, name: str) -> int | None:
    scopes = module.scopes
    owner = scopes.scope_of[at].owner(name)
    if bindings := owner.bindings.get(name):
        return bindings[0].line
    return line_of(owner.node) if owner is not scopes.module or name in scopes.type_parameters else None


@once_per_module
def _replaced(module: Module) -> dict[str, int]:
    """The names that the module stores in `builtins` or through `globals()`, with their lines."""
    found = {}
    for node in (*module.nodes(ast.Attribute), *module.nodes(ast.Subscript), *module.nodes(ast.Call)):
        match node:
            case (
                ast.Attribute(owner, name, ast.Store())
                | ast.Subscript(owner, ast.Constant(str(name)), ast.Store())
                | ast.Call(ast.Name("setattr"), [owner, ast.Constant(str(name)), _])
            ) if name in BUILTINS:
                if last_name(module, owner) in ("builtins", "__builtins__", "__builtin__", "globals", "__dict__"):
                    found[name] = node.lineno
    return found


def star_line(module: Module, facts: Facts, name: str) -> int | None:
    stars = (imports(module)[statement.names[0]] for statement in module.star_imports)
    return next((star.line for star in stars if facts.star_may_give(star, name)), None)
