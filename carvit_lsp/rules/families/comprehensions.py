"""Flake8-comprehensions."""

import ast
from collections.abc import Iterator

from ...core.finding import Splice
from ..record import AFTER_ANY_FIX, Rule, Splices, Task

_AFTER_A_LITERAL = (*AFTER_ANY_FIX, "Q000", "UP034", "PLR6201")


def _bracketed(task: Task) -> Iterator[Splices]:
    """A comprehension even where ruff would write `list(items)`."""
    module = task.module
    for call in module.nodes(ast.Call):
        if call.lineno == task.finding.line and module.start(call) == task.start:
            match call:
                case ast.Call(ast.Name("list"), [ast.GeneratorExp() as items, *_]):
                    yield (Splice(task.start, module.end(call), f"[{module.text(items)[1:-1]}]"),)


RULES = (
    Rule(
        codes=("C400",),
        fallback=_bracketed,
        fixed="""
            - squares = list(n * n for n in range(3))
            + squares = [n * n for n in range(3)]
        """,
        held="""
            def take(items):
                return list(next(items) for _ in range(3))
        """,
    ),
    Rule(
        codes=("C401", "C402"),
        fixed="""
            - sizes = set(n * n for n in range(3))
            - names = dict((n, str(n)) for n in range(3))
            + sizes = {n * n for n in range(3)}
            + names = {n: str(n) for n in range(3)}
        """,
        held="""
            def take(items):
                return set(next(items) for _ in range(3)), dict((n, next(items)) for n in range(3))
        """,
    ),
    Rule(
        codes=("C403", "C404", "C411"),
        fixed="""
            - sizes = set([n * n for n in range(3)])
            - names = dict([(n, str(n)) for n in range(3)])
            - order = list([-n for n in range(3)])
            + sizes = {n * n for n in range(3)}
            + names = {n: str(n) for n in range(3)}
            + order = [-n for n in range(3)]
        """,
        held="""
            from containers import *
            order = list([-n for n in range(3)])
            == containers.py
            from collections import UserList as list
        """,
    ),
    Rule(codes=("C419",), changes={"C419": ("early-answer",)}),
    Rule(
        codes=("C405",),
        may_raise=_AFTER_A_LITERAL,
        fixed="""
            - names = set(["a", "b"])
            + names = {"a", "b"}
        """,
        held="print(set([8, 0, 16, 1]))",
    ),
    Rule(
        codes=("C406", "C408", "C409", "C410"),
        may_raise=_AFTER_A_LITERAL,
        fixed="""
            - print(dict([("a", 1)]), dict(b=2), tuple([3, 4]), list((5, 6)))
            + print({"a": 1}, {"b": 2}, (3, 4), [5, 6])
        """,
        held="""
            from containers import *
            sizes = dict(small=1)
            == containers.py
            from collections import OrderedDict as dict
        """,
    ),
)
