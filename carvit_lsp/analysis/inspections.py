"""Places where code reads the annotations, the signature or the docstring of a definition."""

import ast
from typing import NamedTuple

from . import known
from .module import Module
from .names import is_receiver, is_variable, last_name, qualified
from .scopes import line_of

_HOMES = ("annotationlib.", "attr", "builtins.", "dataclasses.", "inspect.", "pydoc.", "typing")
_INSPECTING = frozenset(
    "__annotations__ __code__ __dataclass_fields__ __doc__ co_varnames fields fields_dict get_annotations "
    "get_type_hints getargspec getcallargs getfullargspec help render_doc resolve_types signature".split()
)


class Inspection(NamedTuple):
    """`subjects` are the last names of what it is applied to, with a method's class for `self`. None may be anything.
    If it `is_shown`, its result is passed on or formatted whole."""

    name: str
    line: int
    subjects: tuple[str, ...] | None
    is_shown: bool


def inspections(module: Module) -> list[Inspection]:
    """A variable that only shares such a name does not count."""
    found = []
    for node in (*module.nodes(ast.Attribute), *module.nodes(ast.Name), *module.nodes(ast.Constant)):
        written = getattr(node, "attr", None) or getattr(node, "id", None) or getattr(node, "value", None)
        name = last_name(module, node) if isinstance(node, ast.Name) else written
        if not isinstance(name, str) or name not in _INSPECTING or isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        call, is_special = module.parent(node), name.startswith(("__", "co_"))
        if is_special or (qualified(module, node) or "").startswith(_HOMES):
            is_shown = name == "signature" and isinstance(
                module.parent(call or node), (ast.Call, ast.FormattedValue, ast.BinOp)
            )
            found.append(Inspection(name, line_of(node), _applied_to(module, node, is_special), is_shown))
    return found


def _applied_to(module: Module, node: ast.AST, is_special: bool) -> tuple[str, ...] | None:
    match node, module.parent(node):
        case ast.Name(), _ if is_special:
            return _class_around(module, node)
        case ast.Attribute(subject), _ if is_special:
            return _subjects(module, subject)
        case _, ast.Call(callee, [subject, *_]) if callee is node or (is_special and subject is not node):
            return _subjects(module, subject)
    return None


def _subjects(module: Module, node: ast.expr) -> tuple[str, ...] | None:
    match node:
        case _ if known.is_standard(qualified(module, node) or "."):
            return ()
        case ast.Call(ast.Name("type"), [instance]) | ast.Attribute(instance, "__class__" | "__code__" | "__func__"):
            return _subjects(module, instance)
        case ast.Attribute(owner, "__init__" | "__new__" | "__call__" as name):
            return (*around, name) if (around := _subjects(module, owner)) else around
        case ast.Name() if is_receiver(module, node):
            return _class_around(module, node)
        case ast.Name() | ast.Attribute() if not is_variable(module, node):
            return (last_name(module, node),)
    return None


def _class_around(module: Module, node: ast.AST) -> tuple[str, ...]:
    return tuple(around.name for around in module.ancestry(node) if isinstance(around, ast.ClassDef))
