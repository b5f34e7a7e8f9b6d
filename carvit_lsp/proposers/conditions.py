"""Returns a condition instead of two constants, and joins nested conditions that ruff leaves alone."""

import ast
import re
from collections.abc import Iterator

from ..analysis.module import Module, lines_of
from ..finding import Splice
from ..guards.conditions.kinds import is_one_of, kinds_of
from ..guards.conditions.standard_kinds import BOOL
from ..guards.facts import Facts
from ..source import indentation, split_lines

_LOOSER_THAN_NOT = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.NamedExpr)


def returned(module: Module, statement: ast.If, facts: Facts) -> Iterator[Splice]:
    """Nothing for a condition that reads better inverted, as ruff's own fix writes it."""
    block, test = module.block(statement), statement.test
    other = statement.orelse or block[block.index(statement) + 1 :][:1]
    first = getattr(getattr(statement.body[0], "value", None), "value", None)
    if not other or not isinstance(first, bool):
        return
    code = module.text(test)
    if first and not is_one_of(kinds_of(module, facts, test), BOOL):
        code = f"bool({code})"
    elif first:
        code = f"({code})" if len(lines_of(test)) > 1 else code
    elif isinstance(test, (ast.Compare, ast.UnaryOp)) and _inverts(test):
        return
    else:
        code = (
            f"not ({code})"
            if isinstance(test, (*_LOOSER_THAN_NOT, ast.Compare)) or len(lines_of(test)) > 1
            else f"not {code}"
        )
    head = ""
    if module.text(statement).startswith("elif"):
        margin, deeper = (indentation(module.source.line(node.lineno)) for node in (statement, statement.body[0]))
        head = "else: " if margin == deeper else f"else:{module.source.newline}{deeper}"
    yield Splice(module.start(statement), module.end(other[0]), f"{head}return {code}")


def joined(module: Module, outer: ast.If) -> Iterator[Splice]:
    """One condition on each line, with the comments that stood between the two headers."""
    source, inner = module.source, outer.body[0]
    if not isinstance(inner, ast.If) or inner.body[0].lineno <= lines_of(inner.test)[-1]:
        return
    margin, deeper = (indentation(source.line(node.lineno)) for node in (outer, inner))
    header_end = next(
        n for n in range(lines_of(inner.test)[-1], inner.body[0].lineno) if re.search(r":\s*(#.*)?$", source.line(n))
    )
    remarks = [source.line(n).strip() for n in range(lines_of(outer.test)[-1] + 1, inner.lineno)]
    tests = [f"({module.text(t)})" if _needs_parentheses(t) else module.text(t) for t in (outer.test, inner.test)]
    keyword, end = source.line(outer.lineno).split()[0].partition("(")[0], source.newline
    remarks = [f"{deeper}{remark}{end}" for remark in remarks if remark.startswith("#")]
    header = f"{keyword} ({end}{deeper}{tests[0]}{end}{''.join(remarks)}{deeper}and {tests[1]}{end}{margin}):{end}"
    stop = source.offset(lines_of(outer)[-1] + 1)
    body = split_lines(source.text[source.offset(header_end + 1) : stop])
    step = indentation(source.line(inner.body[0].lineno))
    yield Splice(
        module.start(outer),
        stop,
        header + "".join(deeper + line.removeprefix(step) if line.startswith(step) else line for line in body),
    )


def _inverts(test: ast.Compare | ast.UnaryOp) -> bool:
    if isinstance(test, ast.UnaryOp):
        return isinstance(test.op, ast.Not)
    return len(test.ops) == 1 and not isinstance(test.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE))


def _needs_parentheses(test: ast.expr) -> bool:
    return isinstance(test, _LOOSER_THAN_NOT) and not isinstance(getattr(test, "op", None), ast.And)
