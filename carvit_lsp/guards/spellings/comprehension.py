"""Writes a comprehension for `list`, `set` or `dict` around a generator or a list comprehension.

A generator turns StopIteration into RuntimeError and has a frame of its own, so the code inside must not call `next`,
`await` anything, or look at its scope. `list(items)` asks for the length first, so it stands for
`list(item for item in items)` only where a builtin made the items. Conditions: `builtin`, `version`.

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

from ...analysis.module import Module, once_per_module
from ...analysis.names import called_names, last_name
from ...analysis.values import is_likely_pure
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt
from ..case import Case
from ..compare import Change, Pairs, paired
from ..conditions import builtin, origins, version

ID = "comprehension"
SUMMARY = "Writes the collection as a comprehension."
ADVICE = "Write a comprehension of the same type, with the same element, loops and conditions."
ASSUMES: tuple[Assumption, ...] = (Assumption.STOP_ITERATION, Assumption.BUILTINS)

_STEPPING = frozenset({"next", "__next__", "send", "throw"})
_SIZED_PLAINLY = frozenset("dict enumerate filter list map range set sorted tuple zip".split())
_SEE_THEIR_SCOPE = frozenset({"locals", "vars", "dir", "eval", "exec", "super", "_getframe", "currentframe"})


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old:
        case ast.Call(func=ast.Name(name), args=[ast.GeneratorExp() | ast.ListComp() as inner], keywords=[]):
            match name, inner.elt, new:
                case ("list", _, ast.ListComp() as written) | ("set", _, ast.SetComp() as written):
                    return paired([inner.elt, *inner.generators], [written.elt, *written.generators])
                case "list", ast.Name(item), ast.Call(ast.Name("list"), [items], []):
                    match inner.generators:
                        case [ast.comprehension(ast.Name(target), source, [], 0)] if target == item:
                            return [(source, items)]
                case "dict", ast.Tuple([key, value]), ast.DictComp() as mapping:
                    return paired([key, value, *inner.generators], [mapping.key, mapping.value, *mapping.generators])
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, call = case.before, change.node
    assert isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
    inner, line = call.args[0], call.lineno
    yield from builtin.check(case, call, call.func.id)
    if isinstance(change.new, ast.DictComp) and not is_likely_pure(before, inner):
        yield from version.needs(case, line, (3, 8), "Evaluating each key before its value")
    if isinstance(change.new, ast.Call) and not _is_made_by_a_builtin(case, inner):
        note = f"`list` would ask {case.after.quote(change.new.args[0])} on line {line} for its length, and run its"
        yield doubt(ID, line, f"{note} `__len__`. Write a comprehension.", RUNNING_IT)
    if not isinstance(inner, ast.GeneratorExp):
        return
    outside = set(ast.walk(inner.generators[0].iter))
    inside = [node for node in ast.walk(inner) if node not in outside]
    calls = {name for node in inside if isinstance(node, ast.Call) for name in called_names(before, node)}
    stoppers = {name for node in inside for name in _stepped(before, node)} & _stoppers(before)
    if any(isinstance(node, ast.Await) or getattr(node, "is_async", False) for node in inside):
        yield doubt(
            ID, line, f"The generator on line {line} is asynchronous, so `{call.func.id}` raises an error.", RUNNING_IT
        )
    elif found := sorted(stoppers):
        note = f"`{found[0]}` on line {line} can raise StopIteration, which a generator turns into RuntimeError"
        yield doubt(ID, line, f"{note} and a comprehension does not.", RUNNING_IT)
    elif found := sorted(calls & _SEE_THEIR_SCOPE):
        yield doubt(ID, line, f"`{found[0]}` on line {line} sees the generator's own scope.", RUNNING_IT)


def _is_made_by_a_builtin(case: Case, inner: ast.expr) -> bool:
    assert isinstance(inner, (ast.GeneratorExp, ast.ListComp))
    match origins.sole_value(case.before, case.facts, inner.generators[0].iter):
        case ast.Call(ast.Name(name) as callee) if name in _SIZED_PLAINLY:
            return builtin.is_builtin(case.before, case.facts, callee, name)
        case ast.List() | ast.Tuple() | ast.Set() | ast.Dict() | ast.Constant() | ast.ListComp():
            return True
    return False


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
