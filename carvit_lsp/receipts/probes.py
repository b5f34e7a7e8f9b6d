"""Plants probes in a text, so that a run of it records which points it reached.

The probes need nothing from the project's Python: they work in any version, subprocess and thread, and beside coverage.
"""

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..analysis.module import Module
from ..analysis.scopes import DEFINITIONS, FUNCTIONS
from ..core.receipt import Receipt
from ..core.source import indentation
from .points import Point

_RECORDER = """
import os, sys
def install(seen=set(), defaults={}, environ=os.environ, open=os.open, write=os.write, close=os.close):
    def reach(number):
        key = number, environ.get("PYTEST_CURRENT_TEST", "")
        if key not in seen:
            file = open(RECORD, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            write(file, ("%d %s\\n" % key).encode("utf-8", "replace"))
            close(file)
            seen.add(key)
    reach.default = lambda number, value: defaults.setdefault((number, id(value)), value)
    reach.argument = lambda number, value: (number, id(value)) in defaults and reach(number)
    sys._carvit_reach = reach
install()
"""
_RUNS_FIRST: dict[type, str] = {
    ast.If: "test",
    ast.While: "test",
    ast.For: "iter",
    ast.AsyncFor: "iter",
    ast.Match: "subject",
}

_Insertion = tuple[tuple[int, ...], str]
"""A text, under a key that starts with its offset and nests what is inserted at one offset."""


def planted(module: Module, points: Mapping[Point, int], record: Path) -> str:
    known = '__import__("sys").__dict__.get("_carvit_reach")'
    install = f'__import__("builtins").exec({_RECORDER!a}, {{"RECORD": {str(record)!a}}})'
    reach = f"({known} or {install} or {known})"
    insertions = [item for point, number in points.items() for item in _probe(module, point, reach, number)]
    text, pieces, done = module.source.text, [], 0
    for (offset, *_), inserted in sorted(insertions):
        pieces += [text[done:offset], inserted]
        done = offset
    return "".join([*pieces, text[done:]])


def reached(record: str, receipt: Receipt) -> set[int]:
    """A test that does not pass would have the same outcome whatever the code did, so what it ran does not count."""
    tests = receipt.tests or {}
    hits = (line.partition(" ") for line in record.split("\n"))
    return {
        int(number)
        for number, _, test in hits
        if number.isdecimal() and tests.get(test.rpartition(" (")[0], "passed") in ("passed", "xpassed")
    }


def _probe(module: Module, point: Point, reach: str, number: int) -> Iterator[_Insertion]:
    parameters = module.parent(point)
    if isinstance(parameters, ast.arguments) and isinstance(function := module.parent(parameters), FUNCTIONS):
        positional = reversed([*parameters.posonlyargs, *parameters.args])
        names = dict(zip(parameters.kw_defaults, parameters.kwonlyargs, strict=True))
        names |= dict(zip(reversed(parameters.defaults), positional, strict=False))
        assert isinstance(point, ast.expr)
        yield from _wrapped(module, point, f"({reach}.default({number}, (", ")))")
        yield from _before(module, function.body[0], f"{reach}.argument({number}, {names[point].arg})")
    else:
        yield from _before(module, point, f"{reach}({number})")


def _before(module: Module, node: ast.AST, call: str) -> Iterator[_Insertion]:
    """Only a definition needs a new line."""
    source = module.source
    if isinstance(node, ast.expr) and not _leads(module, module.parent(node) or node):
        yield from _wrapped(module, node, f"({call} or (", "))")
    elif isinstance(node, (ast.With, ast.AsyncWith)):
        yield from _before(module, node.items[0].context_expr, call)
    elif isinstance(node, (ast.Try, ast.TryStar)):
        yield from _before(module, node.body[0], call)
    elif type(node) in _RUNS_FIRST:
        yield from _before(module, getattr(node, _RUNS_FIRST[type(node)]), call)
    elif isinstance(node, DEFINITIONS):
        line = min(part.lineno for part in (node, *node.decorator_list))
        yield (source.offset(line), 1), f"{indentation(source.line(line))}{call}{source.newline}"
    elif _leads(module, statement := module.statement(node)):
        last = [other for other in module.block(statement) if _leads(module, other)][-1]
        yield (module.end(last), 1), f"; {call}"
    else:
        yield (module.start(node), 1), f"{call}; "


def _wrapped(module: Module, node: ast.expr, opening: str, closing: str) -> Iterator[_Insertion]:
    start, end = module.start(node), module.end(node)
    yield (start, 2, -end), opening
    yield (end, 0, -start), closing


def _leads(module: Module, node: ast.AST) -> bool:
    """Whether nothing may come before it: a docstring, or an import from `__future__`."""
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return module.block(node)[0] is node
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"
