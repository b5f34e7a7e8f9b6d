"""Writes `super()` for `super(Class, self)`.

The call stands directly in a method of that class, and `self` is the method's first parameter. The class's name must
always mean that class: nothing binds it again, and no decorator may replace the class. Conditions: `builtin`,
`version`.

Accepted:

      class Cart(list):
          def clear(self):
    -         super(Cart, self).clear()
    +         super().clear()

Refused:

      class Cart(list):
          def clear(self):
    -         super(Cart, self).clear()
    +         super().clear()
      Cart = type("Cart", (list,), dict(vars(Cart)))
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import chain, last_name, qualified
from ...analysis.scopes import FUNCTIONS
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt, fault
from ..case import Case
from ..compare import Change, Pairs
from ..conditions import builtin

ID = "bare-super"
SUMMARY = "Calls `super()` without arguments."
ADVICE = "Remove only the arguments of `super`."
ASSUMES: tuple[Assumption, ...] = (Assumption.BUILTINS,)

_KEEP_THE_CLASS = ("functools.total_ordering", "enum.unique", "typing.", "unittest.skip", "pytest.mark.")


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.Call(ast.Name("super"), [_, ast.Name()], []), ast.Call(ast.Name("super"), [], []):
            return []
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, call = case.before, change.node
    assert isinstance(call, ast.Call)
    line, (named, instance) = call.lineno, call.args
    yield from builtin.check(case, call, "super")
    method = before.scopes.scope_of[call].node
    owner = before.scopes.scope_of[method].node
    if not (isinstance(method, FUNCTIONS) and isinstance(owner, ast.ClassDef)):
        yield fault(ID, line, f"Line {line} is not directly in a method, where `super()` could work. Keep the call.")
    elif [parameter.arg for parameter in (*method.args.posonlyargs, *method.args.args)][:1] != [ast.unparse(instance)]:
        yield fault(ID, line, f"{before.quote(instance)} on line {line} is not the first parameter. Keep the call.")
    elif shadows := before.scopes.scope_of[call].owner("__class__").bindings.get("__class__"):
        yield fault(ID, line, f"`super()` on line {line} needs `__class__`, which line {shadows[0].line} binds.")
    elif ast.unparse(named) == "__class__":
        return
    elif not (classes := _classes_named(before, named, owner)):
        yield fault(ID, line, f"{before.quote(named)} on line {line} is not the class around it. Keep the call.")
    elif reason := next(filter(None, (_replaced(case, found) for found in classes)), None):
        yield doubt(
            ID, line, f"{before.quote(named)} on line {line} may not be the class around it: {reason}.", RUNNING_IT
        )


def _classes_named(module: Module, named: ast.expr, owner: ast.ClassDef) -> list[ast.ClassDef]:
    """The classes that `Outer.Inner` goes through, if it ends at `owner`."""
    root, attributes = chain(named)
    classes = [owner]
    while len(classes) <= len(attributes) and isinstance(outer := module.parent(classes[0]), ast.ClassDef):
        classes.insert(0, outer)
    if not isinstance(root, ast.Name) or [found.name for found in classes] != [root.id, *attributes]:
        return []
    return classes if module.scopes.binding_at[classes[0]] in module.bindings_of(root) else []


def _replaced(case: Case, node: ast.ClassDef) -> object:
    before, binding = case.before, case.before.scopes.binding_at[node]
    if other := next((b for b in binding.scope.bindings[binding.name] if b is not binding), None):
        return f"line {other.line} binds `{node.name}` too"
    if binding.written_in is not binding.scope:
        return f"each call of the function around it binds `{node.name}` again"
    for ancestor in before.ancestry(node):
        if isinstance(ancestor, (ast.For, ast.While)) and before.scopes.scope_of[ancestor] is binding.scope:
            return f"the loop on line {ancestor.lineno} defines it again"
    if binding.scope.kind == "module" and (patcher := case.facts.patching(node.name)):
        return case.facts.rebinding(node.name) or patcher
    if star := next((star for star in before.star_imports if star.lineno > node.lineno), None):
        return f"the star import on line {star.lineno} may bind it"
    for decorator in node.decorator_list:
        has_slots = any(keyword.arg in ("slots", None) for keyword in getattr(decorator, "keywords", ()))
        origin = qualified(before, decorator.func if isinstance(decorator, ast.Call) else decorator) or ""
        is_plain_dataclass = origin == "dataclasses.dataclass" and not has_slots
        if not (is_plain_dataclass or origin.startswith(_KEEP_THE_CLASS)):
            return f"`@{last_name(before, decorator)}` on line {decorator.lineno} may replace it"
    return None
