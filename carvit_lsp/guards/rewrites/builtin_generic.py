"""Writes `list[int]` for `typing.List[int]`, and likewise for the other aliases of classes.

Only in annotations, quoted or not, and not where the definition is handed to code that reads them. The alias's
import may go with its last use. Conditions: `builtin`, `version`.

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
import re
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import last_name, qualified
from ...analysis.scopes import line_of
from ...core.assumptions import Assumption
from ...core.verdict import Problem, fault
from ..case import Case
from ..changes import Change, Pairs
from ..conditions import annotations, builtin

ID = "builtin-generic"
SUMMARY = "Annotates with the class instead of its `typing` alias."
ASSUMES: tuple[Assumption, ...] = (Assumption.ANNOTATIONS, Assumption.BUILTINS)

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[\w.]+|\S""")


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    if isinstance(old, ast.Constant):
        return [] if _builtins_in_quotes(before, old, new) else None
    name = getattr(new, "id", None) or getattr(new, "attr", None)
    return [] if name and _class_of(before, old).rpartition(".")[2] == name else None


def check(case: Case, change: Change) -> Iterator[Problem]:
    wanted, line = _class_of(case.before, change.node), line_of(change.node)
    assert change.new
    if isinstance(change.node, ast.Constant):
        for name in _builtins_in_quotes(case.before, change.node, change.new):
            yield from builtin.check(case, change.node, name)
    elif isinstance(change.new, ast.Name) and wanted.startswith("builtins."):
        yield from builtin.check(case, change.node, change.new.id)
    elif qualified(case.after, change.new) != wanted or not _is_imported_in_time(case.after, change.new):
        yield fault(ID, line, f"{case.after.quote(change.new)} on line {line} is not `{wanted}`. Import it above.")
    yield from annotations.check(case, change.node, ID)


def _class_of(module: Module, node: ast.AST) -> str:
    home, _, name = ((qualified(module, node) or "") if node in module.scopes.scope_of else "").rpartition(".")
    return annotations.CLASS_OF.get(name, "") if home in ("typing", "typing_extensions") else ""


def _builtins_in_quotes(module: Module, old: ast.Constant, new: ast.AST | None) -> list[str]:
    """Those that stand for their aliases in the new string. Empty if it differs in any other way."""
    texts = old.value, getattr(new, "value", None)
    if old not in module.scopes.scope_of or not all(isinstance(text, str) for text in texts):
        return []
    around = (last_name(module, node) for node in module.ancestry(old) if isinstance(node, ast.Subscript))
    if not annotations.annotated(module, old) or not {"Literal", "Annotated"}.isdisjoint(around):
        return []
    had, has = (_TOKEN.findall(str(text)) for text in texts)
    changed = [pair for pair in zip(had, has, strict=False) if pair[0] != pair[1]]
    if len(had) != len(has) or any(annotations.builtin_for(module, old, first) != second for first, second in changed):
        return []
    return [second for _, second in changed]


def _is_imported_in_time(module: Module, node: ast.AST) -> bool:
    root = next(part for part in ast.walk(node) if isinstance(part, ast.Name))
    statements = (module.statement(binding.node) for binding in module.bindings_of(root))
    return any(module.parent(statement) is module.tree and statement.lineno < root.lineno for statement in statements)
