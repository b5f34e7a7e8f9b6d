"""Turns a loop that only fills a new container into a comprehension."""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.finding import Splice
from ..record import Splices, Task
from .nodes import flagged

_NEEDS_BRACKETS = (ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Tuple, ast.Yield)


def as_a_comprehension(task: Task) -> Iterator[Splices]:
    module, loop = task.module, flagged(task, ast.For)
    if not loop or loop.orelse or not module.function_around(loop) or not (place := module.block(loop).index(loop)):
        return
    body, clauses = loop.body, f"for {module.text(loop.target)} in {_part(module, loop.iter)}"
    match body:
        case [ast.If(test, inner, [])]:
            body, clauses = inner, f"{clauses} if {_part(module, test)}"
    match module.block(loop)[place - 1], body:
        case (
            (
                ast.Assign([ast.Name(name)], ast.List([]) as empty)
                | ast.AnnAssign(ast.Name(name), _, ast.List([]) as empty)
            ),
            [ast.Expr(ast.Call(ast.Attribute(ast.Name(filled), "append"), [item], []))],
        ) if name == filled:
            yield (Splice(module.start(empty), module.end(loop), f"[{module.text(item)} {clauses}]"),)


def _part(module: Module, node: ast.expr) -> str:
    text = module.text(node)
    return f"({text})" if isinstance(node, _NEEDS_BRACKETS) and not text.startswith("(") else text
