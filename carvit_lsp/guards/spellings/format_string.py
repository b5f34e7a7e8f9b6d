"""Turns `%` into `.format` or an f-string, `.format` into an f-string, or an f-string without fields into a string.

Any chain of these is one rewrite. The text must be the same, and each field must show the same value in the same way:

- An operand of `%` that is not written as a tuple must be certain not to be one.
- `%d` and `%x` need a value that is certain to be an `int`, and `%f` a builtin number: `"%d" % 2.7` gives `2`.
- `%s` becomes a plain `{name}`. It needs `!s` to be padded, or where a class with its own `__format__` is near.
- An f-string shows each value before it evaluates the next, so a later one must not be able to change an earlier one.
  Only plain names may be repeated or left out, or change places with another argument.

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
from ...analysis.templates import Field, numbered, template
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt, fault
from ..case import Case
from ..compare import Change, Pairs, paired
from ..conditions import builtin, evaluation_order, version
from ..conditions.exact_types import is_one_of, types_of
from ..conditions.standard_types import BOOL, INT, NUMBERS, SCALARS, STR

ID = "format-string"
SUMMARY = "Formats the same text in a newer way."
ADVICE = "Keep the text and every value, and change only the way of formatting."
ASSUMES: tuple[Assumption, ...] = (Assumption.FORMATTING, Assumption.BUILTINS)

_CONVERTERS = {"s": "str", "r": "repr", "a": "ascii"}


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    first, second = template(old), template(new) if new else None
    if not first and isinstance(old, ast.Call) and isinstance(new, ast.Call):  # Such as `.format(*pair)`.
        is_same_text = (parts := numbered(old)) is not None and parts == numbered(new)
        return paired([*old.args, *old.keywords], [*new.args, *new.keywords]) if is_same_text else None
    if not (first and second) or first.style == "plain" or second.style == "percent" or first.texts != second.texts:
        return None
    return [(_unwrapped(a, b).value, b.value) for a, b in zip(first.fields, second.fields, strict=True)]


def check(case: Case, change: Change) -> Iterator[Problem]:
    old, new, line = template(change.node), template(change.new or change.node), line_of(change.node)
    if not (old and new):
        return
    if new.style == "f-string" and old.style != "f-string":
        yield from version.needs(case, line, (3, 6), "The f-string")
    if old.lone and types_of(case.before, case.facts, old.lone) is None:
        note = f"{case.before.quote(old.lone)} on line {line} may be a tuple, which `%` would unpack."
        yield doubt(ID, line, f"{note} If it never is, the patch is right.", RUNNING_IT)
    shown = [_unwrapped(first, second) for first, second in zip(old.fields, new.fields, strict=True)]
    for first, field, second in zip(old.fields, shown, new.fields, strict=True):
        if field is not first:
            yield from builtin.check(case, change.node, _CONVERTERS[field.conversion])
        yield from _shown_alike(case, line, field, second)
    yield from evaluation_order.check(case, ID, line, old, new, shown)


def _unwrapped(old: Field, new: Field) -> Field:
    """`repr(value)` as `value!r`, if that is how the new field has it."""
    conversion = new.conversion or "s"
    match old.value:
        case ast.Call(func=ast.Name(name), args=[value], keywords=[]) if _CONVERTERS[conversion] == name:
            is_plain = old.percent[0] == "%s" if old.percent else not old.conversion
            is_kept = getattr(getattr(new.value, "func", None), "id", None) == name
            if is_plain and not is_kept and not isinstance(value, ast.Starred):
                return dataclasses.replace(old, value=value, conversion=conversion, percent=None)
    return old


def _shown_alike(case: Case, line: int, old: Field, new: Field) -> Iterator[Problem]:
    conversion, specs = _equivalents(old.percent) if old.percent else (old.conversion, [old.spec])
    was = f"`{old.percent[0]}`" if old.percent else "The field"
    what = f"{was} on line {line} shows {case.before.quote(old.argument)}"
    known = types_of(case.before, case.facts, old.value) if old.percent or conversion != new.conversion else None
    if new.spec not in specs or (new.conversion != conversion and (conversion, new.conversion) != ("s", "")):
        wanted = "!" * bool(conversion) + conversion + ":" * bool(specs and specs[0]) + "".join(specs[:1])
        advice = f"Write `{{…{wanted}}}`." if specs else "No format gives the same, so keep `%`."
        yield fault(ID, line, f"{what} in another way than the patch does. {advice}")
    elif conversion != new.conversion and new.spec and not is_one_of(known, STR):
        yield fault(ID, line, f"{what} as text, and only text is padded or cut in that way. Add `!s`.")
    elif conversion != new.conversion and not is_one_of(known, SCALARS) and (own := case.facts.own_format()):
        yield doubt(ID, line, f"{what} with `str()`, and {own}. Add `!s`.", RUNNING_IT)
    elif old.percent and not conversion:
        is_float = old.percent["type"] in "eEfFgG"
        if not is_one_of(known, NUMBERS if is_float else INT | BOOL if new.spec else INT):
            needed = "a builtin number" if is_float else "an `int`"
            yield doubt(
                ID, line, f"{what} after converting it, and a format does not. It must always be {needed}.", RUNNING_IT
            )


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
