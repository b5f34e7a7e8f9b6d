"""Returns a condition instead of `True` in one branch and `False` in the other.

The condition goes in `bool(...)` or after `not`, unless it is certain to be a `bool`. A comparison such as `a == b` is
not: it may give an array or a query. Conditions: `builtin`.

Accepted:

      def has_items(cart):
    -     if cart.items:
    -         return True
    -     return False
    +     return bool(cart.items)

Refused:

      def has_items(cart):
    -     if cart.items:
    -         return True
    -     return False
    +     return cart.items
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt, fault
from ..case import Case
from ..compare import Change, Pairs
from ..conditions import builtin
from ..conditions.exact_types import is_one_of, types_of
from ..conditions.standard_types import BOOL, SCALARS

ID = "return-condition"
SUMMARY = "Returns the condition itself."
ADVICE = "Return `bool(CONDITION)`, or `not CONDITION` if the first branch returns False."
ASSUMES: tuple[Assumption, ...] = (Assumption.TRUTH, Assumption.BUILTINS)

_OPPOSITES: dict[type, type] = {ast.Is: ast.IsNot, ast.In: ast.NotIn, ast.Eq: ast.NotEq}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    if new is None:
        return [] if isinstance(old, ast.Return) and _returned([old]) is not None else None
    if not (isinstance(old, ast.If) and isinstance(new, ast.Return) and new.value and _ending(before, old)):
        return None
    (test, is_negated), (value, is_now_negated, _) = _core(old.test)[:2], _core(new.value)
    if (is_negated == _returned(old.body)) == is_now_negated:
        return [(test, value)]
    match test, value:
        case ast.Compare(ops=[first]), ast.Compare(ops=[second]) if _OPPOSITES.get(type(first)) is type(second):
            return [(test.left, value.left), (test.comparators[0], value.comparators[0])]
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, old, new = case.before, change.node, change.new
    assert isinstance(old, ast.stmt)
    line = old.lineno
    if not isinstance(old, ast.If):
        joined = (other.node for other in case.changes if other.rewrite == ID and isinstance(other.node, ast.If))
        if not any(_ending(before, statement) is old for statement in joined):
            yield fault(ID, line, f"The `return` on line {line} is lost. Keep it.")
        return
    assert isinstance(new, ast.Return) and new.value
    (test, _, _), (value, _, is_bool) = _core(old.test), _core(new.value)
    if "bool" in {getattr(node, "id", "") for node in (*ast.walk(old.test), *ast.walk(new.value))}:
        yield from builtin.check(case, old, "bool")
    match test, value:
        case ast.Compare(ops=[ast.Eq() | ast.NotEq() as first]), ast.Compare() if type(value.ops[0]) is not type(first):
            if not all(
                is_one_of(types_of(before, case.facts, side), SCALARS) for side in (test.left, *test.comparators)
            ):
                yield doubt(
                    ID,
                    line,
                    f"A class may define `!=` and `==` on line {line} so that they are not opposites.",
                    RUNNING_IT,
                )
    if not is_bool and not is_one_of(types_of(before, case.facts, test), BOOL):
        note = f"{before.quote(test)} on line {line} may not be a `bool`, and the function would return it as it is."
        is_comparison = all(isinstance(part, (ast.Compare, ast.Call)) for part in getattr(test, "values", [test]))
        note += " Put it in `bool(...)`."
        yield doubt(ID, line, note, RUNNING_IT) if is_comparison else fault(ID, line, note)


def _ending(module: Module, statement: ast.If) -> ast.stmt | None:
    """The other `return`, if the statement chooses between `True` and `False`."""
    block = module.block(statement)
    other = statement.orelse or block[block.index(statement) + 1 :][:1]
    return other[0] if {_returned(statement.body), _returned(other)} == {True, False} else None


def _returned(block: list[ast.stmt]) -> bool | None:
    match block:
        case [ast.Return(value=ast.Constant(value=bool(value)))]:
            return value
    return None


def _core(node: ast.expr) -> tuple[ast.expr, bool, bool]:
    """What is tested inside any `not` and `bool()`, whether it is negated, and whether there were any."""
    match node:
        case ast.UnaryOp(op=ast.Not()):
            inner, is_negated, _ = _core(node.operand)
            return inner, not is_negated, True
        case ast.Call(func=ast.Name("bool"), args=[argument], keywords=[]) if not isinstance(argument, ast.Starred):
            return *_core(argument)[:2], True
    return node, False, False
