"""Drops `object` from the end of a class's bases.

A metaclass sees the bases as they are written, and `__bases__` lists `object` only if it is named or is the sole base.
So the class may have no metaclass but `ABCMeta`, and other bases only if nothing watches them. Conditions: `builtin`,
`version`.

Accepted:

    - class Cart(object):
    + class Cart:
          pass

Refused:

      class Registered(type):
          def __init__(cls, name, bases, namespace):
              print(bases)
    - class Cart(object, metaclass=Registered):
    + class Cart(metaclass=Registered):
          pass
"""

import ast
import copy
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import last_name, qualified
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt
from ..case import Case
from ..compare import Change, Pairs
from ..conditions import builtin

ID = "object-base"
SUMMARY = "Drops the base `object`."
ADVICE = "Remove only `object` from the bases."
ASSUMES: tuple[Assumption, ...] = (Assumption.BUILTINS,)


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    match old, new:
        case ast.ClassDef(bases=[*kept, ast.Name("object")]), ast.ClassDef() if len(new.bases) == len(kept):
            restored = copy.copy(new)
            restored.bases = [*new.bases, ast.Name("object", ast.Load())]
            return [(old, restored)]
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, node = case.before, change.node
    assert isinstance(node, ast.ClassDef)
    line, others = node.lineno, node.bases[:-1]
    yield from builtin.check(case, node.bases[-1], "object")
    reason: object = None
    if hook := next((k for k in node.keywords if qualified(before, k.value) != "abc.ABCMeta"), None):
        reason = f"{before.quote(hook)} sees them"
    elif others:
        reason = case.facts.trait([last_name(before, base) for base in others], "class-hook")
        reason = reason or case.facts.reader_of("__bases__")
    if reason:
        yield doubt(
            ID,
            line,
            f"The class on line {line} would be made from other bases, and {reason}.",
            RUNNING_IT if hook else reason,
        )
