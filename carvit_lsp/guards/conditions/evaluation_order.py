"""Two ways of formatting evaluate the same arguments, and show each value in the same state."""

import ast
from collections.abc import Iterator, Sequence

from ...analysis.module import Module
from ...analysis.templates import Field, Template
from ...analysis.values import is_likely_pure
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt, fault
from ..case import Case
from .exact_types import is_one_of, types_of
from .origins import follows_the_flow
from .standard_types import SCALARS


def check(case: Case, guard: str, line: int, old: Template, new: Template, shown: Sequence[Field]) -> Iterator[Problem]:
    """`shown` are the old fields, less any `str()` or `repr()` that the new ones leave to a conversion."""
    before = case.before
    if not (old.is_in_order and new.is_in_order):
        had, has = (list(map(ast.dump, template.arguments)) for template in (old, new))
        if old.style == new.style and had == has and _uses(old) == _uses(new):
            return
        if len(set(_uses(new))) < len(new.arguments):
            yield fault(guard, line, f"The patch gives line {line} an argument that is never shown. Leave it out.")
        if busy := _unmovable(before, old, new):
            note = f"{before.quote(busy)} on line {line} may be evaluated at another time, or more or less often."
            yield doubt(guard, line, f"{note} Give it a variable first.", RUNNING_IT)
    is_early, is_now_early = old.shows_early(case.facts.python), new.shows_early(case.facts.python)
    mutable: list[ast.expr] = []
    for field, unwrapped in zip(old.fields, shown, strict=True):
        if mutable and may_change(before, field.argument, mutable):
            first, second = before.quote(mutable[0]), before.quote(field.argument)
            note = f"Line {line} may format {first} before or after {second} runs, and one may change the other."
            yield doubt(guard, line, f"{note} Give each a variable first.", RUNNING_IT)
            return
        if unwrapped is field:
            value, is_moved = field.value, is_early is not is_now_early or field.value is not field.argument
        else:
            value, is_moved = unwrapped.value, not is_now_early
        if is_moved and not is_one_of(types_of(before, case.facts, value), SCALARS):
            mutable.append(field.argument if unwrapped is field else value)


def may_change(module: Module, later: ast.expr, earlier: Sequence[ast.expr]) -> bool:
    """Whether evaluating `later` can change an earlier value. Looking a key up may add it, as in a `defaultdict`."""
    indexed = {ast.dump(part.value) for part in ast.walk(later) if isinstance(part, ast.Subscript)}
    is_looked_into = not indexed.isdisjoint(map(ast.dump, earlier))
    return is_looked_into or not is_likely_pure(module, later) or _reads_busy_attribute(module, later)


def _unmovable(module: Module, old: Template, new: Template) -> ast.expr | None:
    """One argument that is shown once may pass locals, since it cannot assign them."""
    busy = [argument for argument in old.arguments if not isinstance(argument, (ast.Name, ast.Constant))]
    names = [argument for argument in old.arguments if isinstance(argument, ast.Name)]
    is_once = all(sorted(_uses(each)) == list(range(len(old.arguments))) for each in (old, new))
    if len(busy) == 1 and is_once and all(follows_the_flow(module, name) for name in names):
        return None
    return next(iter(busy), None)


def _uses(template: Template) -> list[int]:
    return [template.arguments.index(field.argument) for field in template.fields]


def _reads_busy_attribute(module: Module, node: ast.expr) -> bool:
    """Whether it runs a property or a look-up of this module that acts, or reads what showing an object assigns."""
    read = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    hooks = {"__getattr__", "__getattribute__", "__get__"} if read else set()
    if any(isinstance(part, ast.Subscript) for part in ast.walk(node)):
        hooks |= {"__getitem__", "__missing__"}
    for function in module.functions if hooks else ():
        is_property = function.name in read and function.decorator_list and len(function.args.args) == 1
        is_run = is_property or function.name in hooks
        for part in ast.walk(function) if is_run or function.name in ("__str__", "__repr__", "__format__") else ():
            is_store = isinstance(part, (ast.Attribute, ast.Subscript)) and not isinstance(part.ctx, ast.Load)
            if is_store and (is_run or getattr(part, "attr", None) in read):
                return True
            if is_property and isinstance(part, ast.Call) and not is_likely_pure(module, part):
                return True
    return False
