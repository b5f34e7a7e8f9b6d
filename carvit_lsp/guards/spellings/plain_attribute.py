"""Writes `a.name` for `getattr(a, "name")`, and `a.name = value` for the statement `setattr(a, "name", value)`.

Inside a class, Python would mangle a name that starts with two underscores. An assignment evaluates its value before
its target, so one of them must be a plain name or a constant that the other cannot change. Conditions: `builtin`.

Accepted:

      def title(page):
    -     return getattr(page, "title")
    +     return page.title

Refused:

      class Page:
          def title(self):
    -         return getattr(self, "__title"), getattr(self, "size")
    +         return self.__title, self.size
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.scopes import line_of
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt, fault
from ..case import Case
from ..compare import Change, Pairs
from ..conditions import builtin

ID = "plain-attribute"
SUMMARY = "Names the attribute directly."
ADVICE = "Write the same object, a dot and the same name."
ASSUMES: tuple[Assumption, ...] = (Assumption.BUILTINS,)


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(name)], []), ast.Attribute() if new.attr == name:
            return [(owner, new.value)]
        case ast.Expr(ast.Call(ast.Name("setattr"), [owner, ast.Constant(name), value], [])), ast.Assign(
            [ast.Attribute() as target]
        ) if target.attr == name:
            return [(owner, target.value), (value, new.value)]
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, line = case.before, line_of(change.node)
    call = change.node.value if isinstance(change.node, ast.Expr) else change.node
    assert isinstance(call, ast.Call) and isinstance(call.args[1], ast.Constant)
    (owner, _, *values), name, scope = call.args, str(call.args[1].value), before.scopes.scope_of[call]
    yield from builtin.check(case, call, ast.unparse(call.func))
    if scope.mangled(name) != name:
        yield fault(ID, line, f"On line {line}, `.{name}` would mean `.{scope.mangled(name)}`. Keep the call.")
    for value in values:
        if not isinstance(value, ast.Constant) and not any(_is_steady(before, part) for part in (owner, value)):
            yield doubt(
                ID, line, f"Line {line} would evaluate {before.quote(value)} before {before.quote(owner)}.", RUNNING_IT
            )


def _is_steady(module: Module, node: ast.expr) -> bool:
    """Whether it is a variable that no expression can assign."""
    bindings = module.bindings_of(node) if isinstance(node, ast.Name) else []
    is_walrus = any(isinstance(module.parent(binding.node), ast.NamedExpr) for binding in bindings)
    return bool(bindings) and not is_walrus and all(binding.written_in is binding.scope for binding in bindings)
