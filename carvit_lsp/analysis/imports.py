"""A module's imports: what each names, when it runs, and whether it is a test of availability."""

import ast
import re
from dataclasses import dataclass
from typing import Literal

from .module import BUILTINS, Module, once_per_module
from .names import last_name
from .values import expects_errors

When = Literal["always", "maybe", "later", "never"]

_MATCH_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError", "Exception", "BaseException"})
_CATCH_IMPORT_ERRORS = _MATCH_IMPORT_ERRORS | {"OSError"}


@dataclass(frozen=True)
class Import:
    """One name of an import statement. `name` is None for `import a.b`, and `*` for a star import."""

    line: int
    column: int
    statement: tuple[int, int]
    """The line and column at which the statement starts."""
    level: int
    module: tuple[str, ...]
    name: str | None
    alias: str | None
    when: When
    is_global: bool
    is_probe: bool

    @property
    def bound(self) -> str:
        return self.alias or self.name or self.module[0]

    @property
    def parts(self) -> tuple[str, ...]:
        """The longest dotted path that the import may load."""
        return self.module if self.name in (None, "*") else (*self.module, str(self.name))

    @property
    def dotted(self) -> str:
        return "." * self.level + ".".join(self.parts)


@once_per_module
def imports(module: Module) -> dict[ast.alias, Import]:
    found = {}
    for alias in module.nodes(ast.alias):
        statement = module.statement(alias)
        binding = module.scopes.binding_at.get(alias)
        is_from = isinstance(statement, ast.ImportFrom)
        found[alias] = Import(
            line=alias.lineno,
            column=alias.col_offset,
            statement=(statement.lineno, statement.col_offset),
            level=getattr(statement, "level", 0),
            module=tuple(filter(None, (getattr(statement, "module", alias.name) or "").split("."))),
            name=alias.name if is_from else None,
            alias=alias.asname,
            when=_when(module, statement),
            is_global=binding is None or binding.scope.kind == "module",
            is_probe=probe_around(module, statement) is not None,
        )
    return found


@once_per_module
def defers_annotations(module: Module) -> bool:
    futures = (statement for statement in module.nodes(ast.ImportFrom) if statement.module == "__future__")
    return any(alias.name == "annotations" for statement in futures for alias in statement.names)


def probe_around(module: Module, node: ast.AST, *, is_a_call: bool = False) -> ast.stmt | None:
    """The `try` or `with`, in the same function, that would notice if this code failed to import something."""
    child, function = node, module.function_around(node)
    for ancestor in module.ancestry(node):
        if ancestor is function:
            break
        if isinstance(ancestor, (ast.Try, ast.TryStar)) and child in ancestor.body:
            if any(catches_import_errors(module, handler, is_a_call) for handler in ancestor.handlers):
                return ancestor
        elif isinstance(ancestor, ast.With) and any(expects_errors(item.context_expr) for item in ancestor.items):
            return ancestor
        child = ancestor
    return None


def catches_import_errors(module: Module, handler: ast.ExceptHandler, is_around_a_call: bool = False) -> bool:
    """Around an import any class of a library may be meant for it. Around a call, only what matches ImportError is."""
    if handler.type is None:
        return True
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    names = [last_name(module, kind) for kind in kinds]
    if is_around_a_call:
        return any(name in _MATCH_IMPORT_ERRORS or not re.fullmatch(r"[A-Z]\w*[a-z]\w*", name) for name in names)
    only_imports = all(isinstance(s, (ast.Import, ast.ImportFrom)) for s in getattr(module.parent(handler), "body", []))
    return only_imports or any(name in _CATCH_IMPORT_ERRORS or name not in BUILTINS for name in names)


def is_type_checking_block(module: Module, node: ast.AST) -> bool:
    return (
        isinstance(node, ast.If)
        and isinstance(node.test, (ast.Name, ast.Attribute))
        and last_name(module, node.test) == "TYPE_CHECKING"
    )


def is_main_block(node: ast.AST) -> bool:
    match node:
        case ast.If(
            test=ast.Compare(left=ast.Name("__name__"), ops=[ast.Eq()], comparators=[ast.Constant("__main__")])
        ):
            return True
    return False


def _when(module: Module, statement: ast.stmt) -> When:
    when: When = "always" if module.runs_at_import(statement) else "later"
    child: ast.AST = statement
    for ancestor in module.ancestry(statement):
        in_body = isinstance(ancestor, ast.If) and child in ancestor.body
        if in_body and is_type_checking_block(module, ancestor):
            return "never"
        if in_body and is_main_block(ancestor):
            when = "later"
        elif when == "always" and ancestor is not statement and not isinstance(ancestor, (ast.Module, ast.ClassDef)):
            when = "maybe"
        child = ancestor
    return when
