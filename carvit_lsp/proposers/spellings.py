"""Proposals for the rules that are not about bindings: a built-in one where ruff's fix falls short, then ruff's."""

import ast
from collections.abc import Iterator

from ..analysis.module import Module, once_per_module
from ..finding import Finding, Splice
from ..guards.facts import Facts
from ..result import Via
from . import conditions, f_strings

Proposal = tuple[Via, tuple[Splice, ...]]

BUILT_IN = ("UP031", "SIM103", "SIM102")


def proposals(module: Module, finding: Finding, facts: Facts) -> Iterator[Proposal]:
    for splice in _built_in(module, finding, facts):
        yield "rules", (splice,)
    if finding.ruff_fix:
        yield "ruff", finding.ruff_fix


def _built_in(module: Module, finding: Finding, facts: Facts) -> Iterator[Splice]:
    if finding.code not in BUILT_IN:
        return
    start = module.source.offset(finding.line, finding.column)
    match finding.code, _candidates(module).get(start):
        case "UP031", ast.BinOp() as node:
            yield from f_strings.without_percent(module, node, facts)
        case "SIM103", ast.If() as node:
            yield from conditions.returned(module, node, facts)
        case "SIM102", ast.If() as node if not finding.ruff_fix:
            yield from conditions.joined(module, node)


@once_per_module
def _candidates(module: Module) -> dict[int, ast.AST]:
    """By the offsets at which ruff may report them."""
    percents = [n for n in module.nodes(ast.BinOp) if isinstance(n.op, ast.Mod) and isinstance(n.left, ast.Constant)]
    found: dict[int, ast.AST] = {module.start(node): node for node in (*percents, *module.nodes(ast.If))}
    return found | {module.start(node.left): node for node in percents}
