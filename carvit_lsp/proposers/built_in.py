"""Proposals for the rules that are not about bindings: a built-in one where ruff's fix falls short, then ruff's."""

import ast
import re
from collections.abc import Iterator

from ..analysis.module import Module, once_per_module
from ..core.finding import Finding, Splice
from ..core.result import Via
from ..core.source import split_lines
from ..guards.facts import Facts
from ..rules.editing import aliases, conditions, f_strings

Proposal = tuple[Via, tuple[Splice, ...]]

BUILT_IN = ("UP031", "SIM103", "SIM102", "SIM117", "UP035", "ISC004")

_WHOLE_PIECE = re.compile(r"""\w{0,2}(["'])(?:\\.|(?!\1)[^\\])*\1""")


def proposals(module: Module, finding: Finding, facts: Facts) -> Iterator[Proposal]:
    for splice in _built_in(module, finding, facts):
        yield "rules", (splice,)
    if finding.code == "UP035" and not finding.ruff_fix and (splices := aliases.replaced(module, finding)):
        yield "rules", splices
    if finding.ruff_fix:
        yield "ruff", finding.ruff_fix
    if finding.code == "C400":
        yield from (("rules", (splice,)) for splice in _bracketed(module, finding))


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
        case "SIM117", ast.With() | ast.AsyncWith() as node if not finding.ruff_fix and facts.python >= (3, 9):
            yield from conditions.joined(module, node)
        case "ISC004", _:
            yield from _parenthesised(module, finding, facts)


def _parenthesised(module: Module, finding: Finding, facts: Facts) -> Iterator[Splice]:
    """The pieces one under another, between parentheses on lines of their own, where each piece starts its line."""
    source = module.source
    start, end = source.offset(finding.line, finding.column), source.offset(finding.end_line, finding.end_column)
    margin, pieces = source.line(finding.line)[: finding.column], split_lines(source.text[start:end])
    is_piecewise = all(_WHOLE_PIECE.fullmatch(piece.strip()) for piece in pieces)
    if not margin.strip() and is_piecewise and source.line(finding.end_line)[finding.end_column :].strip() in ("", ","):
        deeper = margin + ("\t" if "\t" in margin else "    ")
        rows = ["(", *(deeper + piece.strip() for piece in pieces), f"{margin})"]
        if max(map(len, rows)) <= facts.line_length:
            yield Splice(start, end, source.newline.join(rows))


def _bracketed(module: Module, finding: Finding) -> Iterator[Splice]:
    """A comprehension even where ruff would write `list(items)`."""
    start = module.source.offset(finding.line, finding.column)
    for call in module.nodes(ast.Call):
        if call.lineno == finding.line and module.start(call) == start and getattr(call.func, "id", "") == "list":
            if call.args and isinstance(call.args[0], ast.GeneratorExp):
                yield Splice(start, module.end(call), f"[{module.text(call.args[0])[1:-1]}]")


@once_per_module
def _candidates(module: Module) -> dict[int, ast.AST]:
    """By the offsets at which ruff may report them."""
    percents = [n for n in module.nodes(ast.BinOp) if isinstance(n.op, ast.Mod) and isinstance(n.left, ast.Constant)]
    blocks = (*module.nodes(ast.If), *module.nodes(ast.With), *module.nodes(ast.AsyncWith))
    found: dict[int, ast.AST] = {module.start(node): node for node in (*percents, *blocks)}
    return found | {module.start(node.left): node for node in percents}
