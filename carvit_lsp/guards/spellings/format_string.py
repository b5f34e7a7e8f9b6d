"""Turns `%` into `.format` or an f-string, `.format` into an f-string, or an f-string without fields into a string.

Any chain of these is one rewrite. The text must be the same, and each field must show the same value in the same way:

- An operand of `%` that is not written as a tuple must be certain not to be one.
- `%d` and `%x` need a value that is certain to be an `int`, and `%f` a builtin number: `"%d" % 2.7` gives `2`.
- `%s` becomes a plain `{name}`. It needs `!s` to be padded, or where a class with its own `__format__` is near.
- An f-string shows each value before it evaluates the next, so a later one must not be able to change an earlier one.
  Only plain names may be repeated, reordered or left out.

Certain means that the module's own code shows it, as for a literal, `len(...)`, a variable that can only hold those, or
a function that only returns them. A local is no tuple after `isinstance(x, str)`, or after a use that would have raised
for one, such as `x.strip()`. Annotations do not count. Conditions: `version`.

Accepted:

      def label(name, items):
    -     return "%s has %d" % (name, len(items))
    +     return f"{name} has {len(items)}"

Refused:

      def label(point):
    -     return "at %s" % point
    +     return f"at {point}"
"""

import ast
import dataclasses
import re
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.scopes import line_of
from ...analysis.templates import Field, Template, template
from ...analysis.values import is_likely_pure
from ...assumptions import Assumption
from ...verdict import Problem, doubt, fault
from ..case import Case
from ..compare import Change, Pairs
from ..conditions import builtin, version
from ..conditions.kinds import is_one_of, kinds_of
from ..conditions.standard_kinds import BOOL, INT, NUMBERS, SCALARS, STR

ID = "format-string"
SUMMARY = "Formats the same text in a newer way."
ADVICE = "Keep the text and every value, and change only the way of formatting."
ASSUMES: tuple[Assumption, ...] = (Assumption.FORMATTING, Assumption.BUILTINS)

_CONVERTERS = {"s": "str", "r": "repr", "a": "ascii"}


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    first, second = template(old), template(new) if new else None
    if not (first and second) or first.style == "plain" or second.style == "percent" or first.texts != second.texts:
        return None
    return [(_unwrapped(a, b).value, b.value) for a, b in zip(first.fields, second.fields, strict=True)]


def check(case: Case, change: Change) -> Iterator[Problem]:
    old, new, line = template(change.node), template(change.new or change.node), line_of(change.node)
    assert old and new
    if new.style == "f-string" and old.style != "f-string":
        yield from version.needs(case, line, (3, 6), "The f-string")
    if old.lone and kinds_of(case.before, case.facts, old.lone) is None:
        note = f"{case.before.quote(old.lone)} on line {line} may be a tuple, which `%` would unpack."
        yield doubt(ID, line, f"{note} If it never is, the patch is right.")
    for first, second in zip(old.fields, new.fields, strict=True):
        if (field := _unwrapped(first, second)) is not first:
            yield from builtin.check(case, change.node, _CONVERTERS[field.conversion])
        yield from _shown_alike(case, line, field, second)
    yield from _evaluated_alike(case, line, old, new)


def _unwrapped(old: Field, new: Field) -> Field:
    """`repr(value)` as `value!r`, if that is how the new field has it."""
    match old.value:
        case ast.Call(func=ast.Name(name), args=[value], keywords=[]) if _CONVERTERS.get(new.conversion) == name:
            is_plain = old.percent[0] == "%s" if old.percent else not old.conversion
            if is_plain and not isinstance(value, ast.Starred) and ast.dump(old.value) != ast.dump(new.value):
                return dataclasses.replace(old, value=value, conversion=new.conversion, percent=None)
    return old


def _shown_alike(case: Case, line: int, old: Field, new: Field) -> Iterator[Problem]:
    conversion, specs = _equivalents(old.percent) if old.percent else (old.conversion, [old.spec])
    was = f"`{old.percent[0]}`" if old.percent else "The field"
    what = f"{was} on line {line} shows {case.before.quote(old.argument)}"
    known = kinds_of(case.before, case.facts, old.value) if old.percent or conversion != new.conversion else None
    if new.spec not in specs or (new.conversion != conversion and (conversion, new.conversion) != ("s", "")):
        wanted = "!" * bool(conversion) + conversion + ":" * bool(specs and specs[0]) + "".join(specs[:1])
        advice = f"Write `{{…{wanted}}}`." if specs else "No format gives the same, so keep `%`."
        yield fault(ID, line, f"{what} in another way than the patch does. {advice}")
    elif conversion != new.conversion and new.spec and not is_one_of(known, STR):
        yield fault(ID, line, f"{what} as text, and only text is padded or cut in that way. Add `!s`.")
    elif conversion != new.conversion and not is_one_of(known, SCALARS) and (own := case.facts.own_format()):
        yield doubt(ID, line, f"{what} with `str()`, and {own}. Add `!s`.")
    elif old.percent and not conversion:
        is_float = old.percent["type"] in "eEfFgG"
        if not is_one_of(known, NUMBERS if is_float else INT | BOOL if new.spec else INT):
            needed = "a builtin number" if is_float else "an `int`"
            yield doubt(ID, line, f"{what} after converting it, and a format does not. It must always be {needed}.")


def _equivalents(percent: re.Match[str]) -> tuple[str, list[str]]:
    """The conversion, and the format specs, that do what a `%` specifier does."""
    flags, width, kind = percent["flags"], percent["width"], percent["type"]
    precision = f".{int(percent['precision'][1:] or 0)}" if percent["precision"] else ""
    is_left = "-" in flags
    if kind in "sra":
        return kind, [align + width + precision for align in (("<", "") if is_left else (">",) if width else ("",))]
    if precision and kind in "diuxXo":
        return "", []
    zero = "0" if "0" in flags and width and not is_left else ""
    aligns = ("",) if zero or not width else ("<",) if is_left else ("", ">")
    sign = "+" if "+" in flags else " " if " " in flags else ""
    kinds = ("d", "") if kind in "diu" else (kind,)
    return "", [a + sign + "#" * ("#" in flags) + zero + width + precision + k for a in aligns for k in kinds]


def _evaluated_alike(case: Case, line: int, old: Template, new: Template) -> Iterator[Problem]:
    before = case.before
    if not (old.is_in_order and new.is_in_order):
        is_same_call = old.style == new.style and list(map(ast.dump, old.arguments)) == list(
            map(ast.dump, new.arguments)
        )
        if is_same_call and _uses(old) == _uses(new):
            return
        shown = [field.argument for field in new.fields]
        if any(argument not in shown for argument in new.arguments):
            yield fault(ID, line, f"The patch gives line {line} an argument that is never shown. Leave it out.")
        if busy := next((a for a in old.arguments if not isinstance(a, (ast.Name, ast.Constant))), None):
            note = f"{before.quote(busy)} on line {line} may be evaluated at another time, or more or less often."
            yield doubt(ID, line, f"{note} Give it a variable first.")
    if old.shows_early(case.facts.python) is not new.shows_early(case.facts.python) or any(
        f.value is not f.argument for f in old.fields
    ):
        mutable = None
        for field in old.fields:
            if mutable and (
                not is_likely_pure(before, field.argument) or _reads_busy_attribute(before, field.argument)
            ):
                note = (
                    f"Line {line} may show {before.quote(mutable)} before or after {before.quote(field.argument)} runs"
                )
                yield doubt(ID, line, f"{note}, and one may change the other. Give each a variable first.")
                return
            if mutable is None and not is_one_of(kinds_of(before, case.facts, field.value), SCALARS):
                mutable = field.argument


def _uses(template: Template) -> list[int]:
    return [template.arguments.index(field.argument) for field in template.fields]


def _reads_busy_attribute(module: Module, node: ast.expr) -> bool:
    """Whether it reads a property of this module that acts, or an attribute that showing an object assigns."""
    read = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    for function in module.functions if read else ():
        is_property = function.name in read and function.decorator_list and len(function.args.args) == 1
        if is_property or function.name in ("__str__", "__repr__", "__format__"):
            for part in ast.walk(function):
                if (
                    isinstance(part, ast.Attribute)
                    and isinstance(part.ctx, ast.Store)
                    and (is_property or part.attr in read)
                ):
                    return True
                if is_property and isinstance(part, ast.Call) and not is_likely_pure(module, part):
                    return True
    return False
