"""Writes `list[int]` for `typing.List[int]`, and likewise for the other aliases of classes.

Only in annotations, and not where this module or a file that imports it reads annotations. Conditions: `builtin`,
`version`.

Accepted:

      from typing import List
    - def total(prices: List[int]):
    + def total(prices: list[int]):
          return sum(prices)

Refused:

      from typing import List
    - def total(prices: List[int]):
    + def total(prices: list[int]):
          return sum(prices)
      print(total.__annotations__)
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import qualified
from ...analysis.scopes import line_of
from ...assumptions import Assumption
from ...verdict import Problem, fault
from ..case import Case
from ..compare import Change, Pairs
from ..conditions import annotations, builtin

ID = "builtin-generic"
SUMMARY = "Annotates with the class instead of its `typing` alias."
ADVICE = "Replace only the alias with its class, and keep what is in the brackets."
ASSUMES: tuple[Assumption, ...] = (Assumption.ANNOTATIONS, Assumption.BUILTINS)


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    name = getattr(new, "id", None) or getattr(new, "attr", None)
    return [] if name and _class_of(before, old).rpartition(".")[2] == name else None


def check(case: Case, change: Change) -> Iterator[Problem]:
    wanted, line = _class_of(case.before, change.node), line_of(change.node)
    assert change.new
    if isinstance(change.new, ast.Name) and wanted.startswith("builtins."):
        yield from builtin.check(case, change.node, change.new.id)
    elif qualified(case.after, change.new) != wanted or not _is_imported_in_time(case.after, change.new):
        yield fault(ID, line, f"{case.after.quote(change.new)} on line {line} is not `{wanted}`. Import it above.")
    yield from annotations.check(case, change.node, ID)


def _class_of(module: Module, node: ast.AST) -> str:
    home, _, name = ((qualified(module, node) or "") if node in module.scopes.scope_of else "").rpartition(".")
    return annotations.CLASS_OF.get(name, "") if home in ("typing", "typing_extensions") else ""


def _is_imported_in_time(module: Module, node: ast.AST) -> bool:
    root = next(part for part in ast.walk(node) if isinstance(part, ast.Name))
    statements = (module.statement(binding.node) for binding in module.bindings_of(root))
    return any(module.parent(statement) is module.tree and statement.lineno < root.lineno for statement in statements)
