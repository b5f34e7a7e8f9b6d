"""A formatted string as text and fields, whether it is written with `%`, `.format` or as an f-string."""

import ast
import re
import string
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, repeat
from typing import Literal

PERCENT = re.compile(
    r"%(?:\((?P<key>[^()]*)\))?(?P<flags>[-#0 +]*)(?P<width>\d*)(?P<precision>\.\d*)?(?P<type>.?)", re.S
)
_ACCESS = re.compile(r"\.(\w+)|\[([^\]]+)\]")


@dataclass(frozen=True)
class Field:
    """`value` is shown, and comes from `argument`. `percent` is its `%` specifier, if it has one."""

    value: ast.expr
    argument: ast.expr
    conversion: str = ""
    spec: str = ""
    percent: re.Match[str] | None = None


@dataclass(frozen=True)
class Template:
    """`texts` lie around the fields. `arguments` are in the order of evaluation. A `lone` operand is not in a tuple."""

    style: Literal["plain", "percent", "format", "f-string"]
    texts: tuple[str, ...]
    fields: tuple[Field, ...]
    arguments: tuple[ast.expr, ...]
    lone: ast.expr | None = None

    def shows_early(self, python: tuple[int, int]) -> bool | None:
        """Whether a value is shown before the next is evaluated. None if that depends on the Python from `python` on.

        Python 3.11 compiles `%` to an f-string if it has only `%s`, `%r` and `%a`, with small widths.
        """
        found = [field.percent for field in self.fields if field.percent and field.percent["key"] is None]
        if self.style == "percent" and len(found) == len(self.fields) and all(each["type"] in "sra" for each in found):
            return True if python >= (3, 11) and not any(re.search(r"\d{3}", each[0]) for each in found) else None
        return self.style == "f-string"

    @property
    def is_in_order(self) -> bool:
        """Whether each argument is shown once, in the order in which they are evaluated."""
        return [field.argument for field in self.fields] == list(self.arguments)


def template(node: ast.AST) -> Template | None:
    """None also for one that would raise, or that has a starred argument or a computed width."""
    try:
        match node:
            case ast.Constant(value=str(text)):
                return _assembled("plain", [text], ())
            case ast.JoinedStr():
                parts = list(map(_f_string_part, node.values))
                return _assembled("f-string", parts, [part.value for part in parts if isinstance(part, Field)])
            case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod()):
                return _percent(text, node.right)
            case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format")):
                return _format(text, node)
    except (ValueError, LookupError):
        pass
    return None


def numbered(node: ast.AST) -> list[tuple[str | None, ...]] | None:
    """The parts of the string in a call of `.format`, with the numbers that Python would give its fields."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format")):
            try:
                parts = list(string.Formatter().parse(text))
            except ValueError:
                return None
            names = [name for _, name, _, _ in parts if name is not None]
            is_automatic = all(name[:1] in ("", ".", "[") for name in names)
            if any("{" in (spec or "") for _, _, spec, _ in parts):
                return None
            numbers = map(str, count()) if is_automatic else repeat("")
            return [(a, name if name is None else next(numbers) + name, b, c) for a, name, b, c in parts]
    return None


def _assembled(
    style: Literal["plain", "percent", "format", "f-string"],
    parts: Iterable[str | Field],
    arguments: Iterable[ast.expr],
    lone: ast.expr | None = None,
) -> Template:
    texts, fields, arguments = [""], [], tuple(arguments)
    if any(isinstance(argument, ast.Starred) for argument in arguments):
        raise ValueError
    for part in parts:
        if isinstance(part, str):
            texts[-1] += part
        else:
            fields.append(part)
            texts.append("")
    return Template(style, tuple(texts), tuple(fields), arguments, lone)


def _f_string_part(node: ast.expr) -> str | Field:
    if not isinstance(node, ast.FormattedValue):
        return str(getattr(node, "value", ""))
    spec = list(map(_f_string_part, getattr(node.format_spec, "values", ())))
    if any(isinstance(part, Field) for part in spec):
        raise ValueError
    return Field(node.value, node.value, chr(node.conversion) if node.conversion > 0 else "", "".join(map(str, spec)))


def _percent(text: str, operand: ast.expr) -> Template:
    is_keyed = any(found["key"] is not None for found in PERCENT.finditer(text))
    given: dict[object, ast.expr]
    if is_keyed and isinstance(operand, ast.Dict) and all(isinstance(key, ast.Constant) for key in operand.keys):
        arguments = operand.values
        given = {
            key.value: value
            for key, value in zip(operand.keys, arguments, strict=True)
            if isinstance(key, ast.Constant)
        }
    elif is_keyed:
        raise ValueError
    else:
        arguments = operand.elts if isinstance(operand, ast.Tuple) else [operand]
        given = dict(enumerate(arguments))
    parts: list[str | Field] = []
    numbers, end = count(), 0
    for found in PERCENT.finditer(text):
        parts.append(text[end : found.start()])
        end = found.end()
        if found[0] == "%%":
            parts.append("%")
        elif found["type"] and found["type"] in "sradiuxXoeEfFgG":
            value = given[found["key"] if is_keyed else next(numbers)]
            parts.append(Field(value, value, percent=found))
        else:
            raise ValueError
    if not is_keyed and next(numbers) != len(arguments):
        raise ValueError
    return _assembled("percent", [*parts, text[end:]], arguments, operand if arguments == [operand] else None)


def _format(text: str, call: ast.Call) -> Template:
    if not all(keyword.arg for keyword in call.keywords):
        raise ValueError
    named = {keyword.arg: keyword.value for keyword in call.keywords}
    parts: list[str | Field] = []
    numbers, numberings = count(), set()
    for literal, name, spec, conversion in string.Formatter().parse(text):
        parts.append(literal)
        if name is None:
            continue
        first = re.split(r"[.\[]", name)[0]
        accesses = list(_ACCESS.finditer(name, len(first)))
        if not first or first.isdecimal():
            numberings.add(bool(first))
        is_whole = first + "".join(access[0] for access in accesses) == name
        if "{" in (spec or "") or len(numberings) > 1 or not is_whole or conversion not in (None, *"sra"):
            raise ValueError
        value = argument = call.args[int(first or next(numbers))] if not first or first.isdecimal() else named[first]
        for attribute, key in (access.groups() for access in accesses):
            if attribute and attribute.startswith("__") and not attribute.endswith("__"):
                raise ValueError  # As code in a class, the name would be mangled.
            index = ast.Constant(int(key) if key and key.isdecimal() else key)
            value = (
                ast.Attribute(value, attribute, ast.Load()) if attribute else ast.Subscript(value, index, ast.Load())
            )
        parts.append(Field(value, argument, conversion or "", spec or ""))
    return _assembled("format", parts, [*call.args, *named.values()])
