"""What code says of a value's type without making the value: an annotation, or the rows of a parametrized test."""

import ast
from collections.abc import Hashable

from ...analysis.module import Module
from ...analysis.names import qualified
from ...analysis.parametrize import PARAMETRIZE, names_in
from ...analysis.type_expressions import meaning
from ..builtin_names import builtin_doubt
from ..outside import Outside
from .standard import BOOL, BYTES, DICT, LIST, NONE, NUMBERS, OTHER, SET, STR, TUPLE, WHOLE, Types

_BUILTINS = {
    **{"str": STR, "bytes": BYTES, "bool": BOOL, "int": WHOLE, "float": NUMBERS},
    **{"list": LIST, "dict": DICT, "set": SET, "tuple": TUPLE},
}
_NO_TUPLES = ("builtins.type", "builtins.Exception", "builtins.BaseException", "pathlib.", "datetime.", "decimal.")
_AROUND_A_TYPE = ("typing.Annotated", "typing.ClassVar", "typing.Final")


def of_annotation(module: Module, outside: Outside, annotation: ast.expr) -> Types | None:
    """A builtin of which the project has an unusual subclass is not taken to be just that builtin."""
    return _of_meaning(module, outside, annotation, meaning(module, annotation, is_a_type=True))


def _of_meaning(module: Module, outside: Outside, annotation: ast.expr, meant: Hashable) -> Types | None:
    head, *arguments = meant if isinstance(meant, tuple) else (meant,)
    if head == "|":
        members = [_of_meaning(module, outside, annotation, member) for member in arguments]
        return None if None in members else frozenset(kind for member in members for kind in member or ())
    if head in _AROUND_A_TYPE and arguments:
        return _of_meaning(module, outside, annotation, arguments[0])
    name = str(head).removeprefix("builtins.")
    if name == head or name not in _BUILTINS:
        return NONE if head == "None" else OTHER if str(head).startswith(_NO_TUPLES) else None
    if module.scopes.scope_of[annotation].owner(name).bindings.get(name) or builtin_doubt(module, outside, name):
        return None
    return _BUILTINS[name] if not outside.subclassing(name) else None if name == "tuple" else OTHER


def parametrized(module: Module, outside: Outside, parameter: ast.arg) -> list[ast.expr]:
    """All that pytest gives the parameter of a test that nothing else calls. Empty if that is not written out."""
    test = module.parent(module.parent(parameter) or parameter)
    if not isinstance(test, (ast.FunctionDef, ast.AsyncFunctionDef)) or module.source.text.count(f"{test.name}(") > 1:
        return []
    marks = [qualified(module, getattr(each, "func", each)) or "" for each in test.decorator_list]
    if not test.name.startswith("test") or not all(mark.startswith("pytest.mark.") for mark in marks):
        return []
    for mark, decorator in zip(marks, test.decorator_list, strict=True):
        match decorator:
            case ast.Call(args=[written, ast.List(rows) | ast.Tuple(rows)], keywords=keywords) if mark == PARAMETRIZE:
                names = names_in(written)
                if parameter.arg not in names or any(keyword.arg not in ("ids", "scope") for keyword in keywords):
                    continue
                if outside.outside_use(test.name):
                    return []
                if len(names) == 1 and isinstance(written, ast.Constant):
                    return rows
                cells = [getattr(row, "elts", ()) for row in rows]
                is_plain = all(len(row) == len(names) and ast.Starred not in map(type, row) for row in cells)
                return [row[names.index(parameter.arg)] for row in cells] if is_plain else []
    return []
