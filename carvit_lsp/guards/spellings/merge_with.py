"""Joins nested `with` statements, in their order. The inner one must be all that the outer one holds.

Conditions: `version`, for parentheses around the items.

Accepted:

      def copy(first, second):
    -     with first as source:
    -         with second as target:
    -             target.write(source.read())
    +     with first as source, second as target:
    +         target.write(source.read())

Refused:

      def copy(first, second):
    -     with first as source:
    -         with second as target:
    -             target.write(source.read())
    +     with second as target, first as source:
    +         target.write(source.read())
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...core.assumptions import Assumption
from ...core.verdict import Problem
from ..case import Case
from ..compare import Change, Pairs

ID = "merge-with"
SUMMARY = "Joins the managers in one `with`."
ADVICE = "List the same managers in the same order, and keep the body."
ASSUMES: tuple[Assumption, ...] = ()


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    if not (isinstance(old, (ast.With, ast.AsyncWith)) and isinstance(new, type(old))):
        return None
    last, items = old, list(old.items)
    while len(items) < len(new.items) and len(last.body) == 1 and isinstance(inner := last.body[0], type(old)):
        last, items = inner, items + inner.items
    if last is old or len(items) != len(new.items):
        return None
    return [*zip(items, new.items, strict=True), (last.body, new.body)]


def check(case: Case, change: Change) -> Iterator[Problem]:
    yield from ()
