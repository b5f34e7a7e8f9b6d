"""What a statement adds to each of the measures that ruff limits. These are estimates, and ruff has the last word."""

import ast

from ..analysis.module import blocks, statements
from ..analysis.scopes import DEFINITIONS, FUNCTIONS

_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def complexity(statement: ast.stmt) -> int:
    def own(node: ast.stmt) -> int:
        if isinstance(node, (ast.Try, ast.TryStar)):
            return len(node.handlers) + bool(node.orelse)
        return len(node.cases) if isinstance(node, ast.Match) else isinstance(node, (ast.If, *_LOOPS, *FUNCTIONS))

    return sum(map(own, statements([statement])))


def branches(statement: ast.stmt) -> int:
    if isinstance(statement, DEFINITIONS):
        return 0
    own = 0 if isinstance(statement, (ast.With, ast.AsyncWith)) else _clauses(statement)
    return own + sum(branches(inner) for block in blocks(statement) for inner in block)


def length(statement: ast.stmt) -> int:
    counted = (node for node in statements([statement]) if not isinstance(node, (ast.Return, ast.For, ast.AsyncFor)))
    return sum(_clauses(node) or 1 for node in counted)


def returns(statement: ast.stmt) -> int:
    inner = () if isinstance(statement, DEFINITIONS) else (each for block in blocks(statement) for each in block)
    return isinstance(statement, ast.Return) + sum(map(returns, inner))


def _clauses(statement: ast.stmt) -> int:
    """An `elif` counts as the `if` that it is in the tree."""
    match statement:
        case ast.If(orelse=[ast.If() as inner]) if inner.col_offset == statement.col_offset:
            return 1
    return len(blocks(statement))
