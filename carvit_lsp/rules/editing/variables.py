"""Gives a local variable another name."""

import ast
import keyword
import re
from collections.abc import Iterator

from ...analysis.module import BUILTINS
from ..record import Splices, Task
from .nodes import flagged, names_in_use, replacing


def in_lower_case(task: Task) -> Iterator[Splices]:
    """A variable that is derived from is a class, and its name is right."""
    module, binding = task.module, task.module.binding_flagged_by(task.finding)
    if binding is None or binding.scope.kind != "function":
        return
    name = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", binding.name).lower()
    nodes = [each.node for each in binding.scope.bindings[binding.name]]
    nodes += (read.node for read in binding.scope.reads.get(binding.name, []))
    is_free = name not in names_in_use(module, binding.scope) | BUILTINS and not keyword.iskeyword(name)
    is_derived_from = any(isinstance(module.parent(node), ast.ClassDef) for node in nodes)
    if is_free and not is_derived_from and all(isinstance(node, ast.Name) for node in nodes):
        yield tuple(replacing(module, node, name) for node in nodes)


def raw_loop_variable(task: Task) -> Iterator[Splices]:
    """`for raw_line in file: line = raw_line.strip()`, where every turn of the loop that goes on assigns it."""
    module, target = task.module, flagged(task, ast.Name)
    statement = module.statement(target) if target else None
    loop = module.parent(statement) if statement else None
    if not (target and isinstance(statement, ast.Assign) and isinstance(loop, ast.For) and statement in loop.body):
        return
    name, earlier = f"raw_{target.id}", loop.body[: loop.body.index(statement)]
    parts = (part for node in (loop.target, *earlier, statement.value) for part in ast.walk(node))
    nodes = [part for part in parts if isinstance(part, ast.Name) and part.id == target.id]
    if name not in names_in_use(module, module.scopes.scope_of[loop]) and any(
        module.is_within(n, loop.target) for n in nodes
    ):
        yield tuple(replacing(module, node, name) for node in nodes)
