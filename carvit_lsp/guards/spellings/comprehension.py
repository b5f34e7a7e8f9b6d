"""Writes a comprehension for `list`, `set` or `dict` around a generator or a list comprehension.

A generator turns StopIteration into RuntimeError and has a frame of its own, so the code inside must not call `next`,
`await` anything, or look at its scope. Conditions: `builtin`.

Accepted:

    - squares = list(n * n for n in range(3))
    + squares = [n * n for n in range(3)]

Refused:

      def take(items):
    -     return list(next(items) for _ in range(3))
    +     return [next(items) for _ in range(3)]
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import called_names
from ...assumptions import Assumption
from ...verdict import Problem, doubt
from ..case import Case
from ..compare import Change, Pairs, paired
from ..conditions import builtin

ID = "comprehension"
SUMMARY = "Writes the collection as a comprehension."
ADVICE = "Write a comprehension of the same type, with the same element, loops and conditions."
ASSUMES: tuple[Assumption, ...] = (Assumption.STOP_ITERATION, Assumption.BUILTINS)

_STEPPING = frozenset({"next", "__next__", "send", "throw"})
_SEE_THEIR_SCOPE = frozenset({"locals", "vars", "dir", "eval", "exec", "super", "_getframe", "currentframe"})


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old:
        case ast.Call(func=ast.Name(name), args=[ast.GeneratorExp() | ast.ListComp() as inner], keywords=[]):
            match name, inner.elt, new:
                case ("list", _, ast.ListComp() as written) | ("set", _, ast.SetComp() as written):
                    return paired([inner.elt, *inner.generators], [written.elt, *written.generators])
                case "dict", ast.Tuple([key, value]), ast.DictComp() as mapping:
                    return paired([key, value, *inner.generators], [mapping.key, mapping.value, *mapping.generators])
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, call = case.before, change.node
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
    inner, line = call.args[0], call.lineno
    yield from builtin.check(case, call, call.func.id)
    if not isinstance(inner, ast.GeneratorExp):
        return
    outside = set(ast.walk(inner.generators[0].iter))
    inside = [node for node in ast.walk(inner) if node not in outside]
    calls = {name for node in inside if isinstance(node, ast.Call) for name in called_names(before, node)}
    stoppers = {f.name for f in before.functions if f.name in calls and _may_stop(before, f)}
    if any(isinstance(node, ast.Await) or getattr(node, "is_async", False) for node in inside):
        yield doubt(ID, line, f"The generator on line {line} is asynchronous, so `{call.func.id}` raises an error.")
    elif found := sorted(calls & _STEPPING | stoppers):
        note = f"`{found[0]}` on line {line} can raise StopIteration, which a generator turns into RuntimeError"
        yield doubt(ID, line, f"{note} and a comprehension does not.")
    elif found := sorted(calls & _SEE_THEIR_SCOPE):
        yield doubt(ID, line, f"`{found[0]}` on line {line} sees the generator's own scope.")


def _may_stop(module: Module, function: ast.AST) -> bool:
    return "StopIteration" in module.text(function) or not _STEPPING.isdisjoint(called_names(module, function))
