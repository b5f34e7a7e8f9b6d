"""Says in words what the usual fix for an unused name takes out, such as "Remove `parsed = ` from line 7."

A step is read off the syntax and may be wrong. The model writes the new line, and the guards judge it like any other.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..analysis.comments import comments
from ..analysis.module import Module, ParseError, lines_of
from ..analysis.scopes import DEFINITIONS
from ..analysis.values import first_live_part
from ..core.errors import excerpt
from ..core.finding import Finding
from ..core.source import Source
from ..rules import rule_for

_LONGEST_QUOTE = 120
_EQUALS = re.compile(r"\s*:?=[ \t]*")
_COMMA_AFTER = re.compile(r"[ \t]*[,;][ \t]*")
_COMMA_BEFORE = re.compile(r"[,;][ \t]*\Z")
_AS = re.compile(r"[ \t]+as[ \t]+\w+")


@dataclass(frozen=True)
class Step:
    lines: range
    text: str


def steps_for(source: Source, finding: Finding, lines: Sequence[range]) -> list[Step]:
    """The steps, all within `lines`. Empty for another rule, or for code that has no usual fix."""
    if not (to_remove := rule_for(finding.code).to_remove):
        return []
    try:
        module = Module(source)
        steps = [_step(module, binding.node) for binding in to_remove(module, finding)]
    except (ParseError, RecursionError):
        return []
    fitting = [step for step in steps if step and any(step.lines[0] in s and step.lines[-1] in s for s in lines)]
    return fitting if len(fitting) == len(steps) else []


def spelled(lines: range) -> str:
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"


def _step(module: Module, node: ast.AST) -> Step | None:
    parent, text = module.parent(node), module.source.text
    match node, parent:
        case ast.alias(), ast.Import(names=[_]) | ast.ImportFrom(names=[_]):
            return _without_statement(module, module.statement(node))
        case ast.alias(), _:
            return _without_item(module, node)
        case ast.stmt(), _ if isinstance(node, DEFINITIONS):
            return _without_statement(module, node)
        case (ast.ExceptHandler(type=ast.expr() as value), _) | (ast.Name(), ast.withitem(context_expr=value)):
            found = _AS.match(text, module.end(value))
            return _removal(module, *found.span()) if found else None
        case ast.Name(), ast.Assign(targets=[_], value=value) | ast.AnnAssign(value=ast.expr() as value) if (
            first_live_part(module, value) is None
        ):
            return _without_statement(module, module.statement(node))
        case ast.Name(), ast.Assign() | ast.AnnAssign() | ast.NamedExpr():
            equals = _EQUALS.match(text, module.end(getattr(parent, "annotation", node)))
            return _removal(module, module.start(node), equals.end()) if equals else None
    return None


def _without_statement(module: Module, statement: ast.stmt) -> Step | None:
    if len(module.block(statement)) == 1 and module.parent(statement) is not module.tree:
        lines = module.full_lines(statement)
        what = f"`{module.text(statement)}` on {spelled(lines)}" if len(lines) == 1 else spelled(lines)
        step = Step(lines, f"Replace {what} with `pass`. Keep the indentation.")
        return step if len(what) <= _LONGEST_QUOTE else None
    return _without_item(module, statement)


def _without_item(module: Module, node: ast.AST) -> Step | None:
    """Takes a name out of its import, or a statement out of its block, along with one separator."""
    source, lines, start, end = module.source, module.full_lines(node), module.start(node), module.end(node)
    own = lines_of(node)
    before = source.text[source.offset(own[0]) : start]
    after = source.line(own[-1])[end - source.offset(own[-1]) :]
    if not before.strip() and not after.partition("#")[0].strip(" \t,;"):
        return Step(lines, f"Delete {spelled(lines)}.")
    if following := _COMMA_AFTER.match(after):
        return _removal(module, start, end + following.end())
    preceding = _COMMA_BEFORE.search(before)
    return _removal(module, start - len(preceding[0]) if preceding else start, end)


def _removal(module: Module, start: int, end: int) -> Step | None:
    text, (line, _) = module.source.text[start:end], module.source.position(start)
    if len(text) > _LONGEST_QUOTE or "\n" in text or "\r" in text:
        return None
    beside = (comment.text for comment in comments(module.source) if comment.line == line)
    also = "".join(f", and the comment `{excerpt(comment)}`" for comment in beside)
    return Step(range(line, line + 1), f"Remove `{text}` from line {line}. Keep the rest{also}.")
