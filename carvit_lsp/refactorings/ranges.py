"""Finds the runs of statements whose extraction would bring a function under a limit."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..analysis.module import Module, blocks, evaluated, lines_of
from ..analysis.scopes import DEFINITIONS
from .extraction import Plan, plan_for
from .interface import Unextractable
from .placement import above

Weigh = Callable[[ast.stmt], int]
"""What a statement, with all that is in it, adds to the function's measure."""

_MOST_PLANNED = 300


def plans(module: Module, function: ast.AST, weigh: Weigh, measure: int, limit: int) -> list[Plan]:
    """The best first. The weights are estimates, so whoever uses a plan has to lint its result."""
    base = max(0, measure - sum(map(weigh, blocks(function)[0])))
    runs = []
    for block in _blocks_in(function):
        weights = list(map(weigh, block))
        for start in range(len(block)):
            weight = 0
            for stop in range(start + 1, len(block) + 1):
                if base + (weight := weight + weights[stop - 1]) > limit:
                    break
                if measure - weight <= limit:
                    runs.append(block[start:stop])
    runs.sort(key=lambda run: _raggedness(module, run))
    found = []
    for run in runs[:_MOST_PLANNED]:
        with suppress(Unextractable):
            found.append(plan_for(module, run, above(module, run[0])))
    return sorted(found, key=_awkwardness)


def _blocks_in(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for block in blocks(node):
        yield block
        yield from (inner for each in block if not isinstance(each, DEFINITIONS) for inner in _blocks_in(each))


def _raggedness(module: Module, run: list[ast.stmt]) -> int:
    """How many of its ends lie inside one of the author's paragraphs."""
    block, source = module.block(run[0]), module.source
    first, after = module.full_lines(run[0]).start - 1, lines_of(run[-1]).stop
    ends = ((run[0] is block[0], first), (run[-1] is block[-1], after))
    return sum(not is_edge and source.line(line).strip()[:1] not in ("", "#") for is_edge, line in ends)


def _awkwardness(plan: Plan) -> float:
    """A good helper takes little, gives one result, and is neither a line nor nearly the whole function."""
    share = len(plan.lines) / len(lines_of(plan.scope.node))
    attributes = (node for each in plan.run for node in evaluated(each) if isinstance(node, ast.Attribute))
    is_intimate = any(node.attr.startswith("_") for node in attributes)
    interface = len(plan.parameters) + 2 * max(0, len(plan.results) - 1) + 2 * ("self" in plan.parameters)
    return interface + 2 * _raggedness(plan.module, plan.run) + 2 * is_intimate + 8 * abs(share - 0.4)
