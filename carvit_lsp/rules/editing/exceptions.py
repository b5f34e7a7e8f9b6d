"""Edits of `raise` and `try`."""

import ast
from collections.abc import Iterator

from ...analysis.module import lines_of
from ...core.finding import Splice
from ...core.source import indentation
from ..record import Splices, Task
from .nodes import flagged, names_in_use, replacing


def with_its_cause(task: Task) -> Iterator[Splices]:
    module, statement = task.module, flagged(task, ast.Raise)
    around = module.ancestry(statement) if statement else ()
    handler = next((node for node in around if isinstance(node, ast.ExceptHandler)), None)
    if not (statement and handler and handler.type):
        return
    scope, named = module.scopes.scope_of[handler], list[Splice]()
    taken = {
        name
        for name in names_in_use(module, scope)
        if not (bindings := scope.bindings.get(name))
        or any(
            not isinstance(b.node, ast.ExceptHandler)
            or module.is_within(handler, b.node)
            or module.is_within(b.node, handler)
            for b in bindings
        )
    }
    if name := handler.name or next((each for each in ("error", "exc", "err", "cause") if each not in taken), None):
        if not handler.name:
            colon = module.source.text.index(":", module.end(handler.type))
            named.append(Splice(colon, colon, f" as {name}"))
        yield (*named, Splice(module.end(statement), module.end(statement), f" from {name}"))


def narrowed(task: Task) -> Iterator[Splices]:
    yield (Splice(task.start, task.start + len("except"), "except Exception"),)


def returned_in_else(task: Task) -> Iterator[Splices]:
    module, source, statement = task.module, task.module.source, flagged(task, ast.Return)
    block = module.parent(statement) if statement else None
    if statement and isinstance(block, ast.Try) and source.line(statement.lineno).lstrip().startswith("return"):
        first = statement.lineno
        while source.line(first - 1).lstrip().startswith("#"):
            first -= 1
        start, stop = source.offset(first), source.offset(lines_of(statement).stop)
        last = lines_of(block.handlers[-1])[-1]
        end, moved = source.offset(last, len(source.line(last))), source.text[start:stop].rstrip("\r\n")
        while source.is_blank(first - 1):
            first -= 1
        clause = f"{source.newline}{indentation(source.line(block.lineno))}else:{source.newline}{moved}"
        yield Splice(source.offset(first), stop), Splice(end, end, clause)


def message_in_a_variable(task: Task) -> Iterator[Splices]:
    """Ruff has no fix, or a wrong one, where `msg` is taken."""
    module, source, statement = task.module, task.module.source, flagged(task, ast.Raise)
    if statement and isinstance(statement.exc, ast.Call) and source.line(statement.lineno).lstrip().startswith("raise"):
        taken, text = names_in_use(module, module.scopes.scope_of[statement]), statement.exc.args[0]
        name = next((each for each in ("message", "error_message") if each not in taken), None)
        if name and "msg" in taken:
            value = module.text(text) if len(lines_of(text)) == 1 else f"({module.text(text)})"
            line = f"{name} = {value}{source.newline}{indentation(source.line(statement.lineno))}"
            yield Splice(module.start(statement), module.start(statement), line), replacing(module, text, name)
