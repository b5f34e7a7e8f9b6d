"""Deletes a statement the way a person would: with its spacing, and without leaving an empty clause."""

import ast
import re

from ...analysis.comments import coding, shebang
from ...analysis.imports import is_type_checking_block
from ...analysis.module import Module
from ...analysis.scopes import DEFINITIONS
from ...core.finding import Splice, spliced
from ...core.source import Source

_NOTHING_MORE = re.compile(r"[ \t]*;?[ \t]*(#.*)?")
_BARE_CLAUSE = re.compile(r"\s*(else|finally|if [\w.]+)\s*:\s*")


def without_statement(module: Module, statement: ast.stmt) -> str:
    source, block, lines = module.source, module.block(statement), module.full_lines(statement)
    owner = module.parent(statement)
    if len(block) == 1 and not isinstance(owner, ast.Module):
        return _without_clause(module, statement) or _as_pass(module, statement)
    if statement is block[0] and isinstance(owner, (ast.Module, *DEFINITIONS)) and any(map(_is_string, block[1:2])):
        return _as_pass(module, statement)
    if not _has_its_own_lines(module, statement):
        position = block.index(statement)
        if position + 1 < len(block) and block[position + 1].lineno == lines[-1]:
            return spliced(source.text, [Splice(module.start(statement), module.start(block[position + 1]))])
        return spliced(source.text, [Splice(module.end(block[position - 1]), module.end(statement))])
    after = Source(_without_lines(source, lines, is_first=statement is block[0], is_last=statement is block[-1]))
    if (coding(after), shebang(after)) != (coding(source), shebang(source)):
        return _as_pass(module, statement)
    return after.text


def _without_clause(module: Module, only: ast.stmt) -> str | None:
    """Removes an `else`, a `finally` beside handlers, or an `if TYPE_CHECKING`, along with its only statement."""
    source, owner, lines = module.source, module.parent(only), module.full_lines(only)
    header = lines.start - 1
    while source.is_blank(header):
        header -= 1
    if not (_has_its_own_lines(module, only) and _BARE_CLAUSE.fullmatch(source.line(header))):
        return None
    if isinstance(owner, ast.If) and is_type_checking_block(module, owner) and not owner.orelse:
        return without_statement(module, owner)
    is_finally = isinstance(owner, ast.Try) and owner.finalbody == [only] and bool(owner.handlers)
    if getattr(owner, "orelse", None) == [only] or is_finally:
        return _without_lines(source, range(header, lines.stop), is_first=False, is_last=True)
    return None


def _without_lines(source: Source, lines: range, is_first: bool, is_last: bool) -> str:
    """Of the blank lines above and below, keeps the run that suits what is left."""
    start, stop = lines.start, lines.stop
    while source.is_blank(start - 1):
        start -= 1
    while source.is_blank(stop):
        stop += 1
    opens_block = is_first and not source.line(start - 1).lstrip().startswith("#")
    keeps_below = is_last or (not opens_block and stop - lines.stop > lines.start - start)
    gone = range(start, lines.stop) if keeps_below else range(lines.start, stop)
    return spliced(source.text, [Splice(source.offset(gone.start), source.offset(gone.stop))])


def _as_pass(module: Module, statement: ast.stmt) -> str:
    source, lines = module.source, module.full_lines(statement)
    start, end = module.start(statement), module.end(statement)
    if _has_its_own_lines(module, statement):
        start = source.offset(lines.start, start - source.offset(statement.lineno))
        end = source.offset(lines[-1], len(source.line(lines[-1])))
    return spliced(source.text, [Splice(start, end, "pass")])


def _has_its_own_lines(module: Module, statement: ast.stmt) -> bool:
    source = module.source
    (first, start), (last, end) = source.position(module.start(statement)), source.position(module.end(statement))
    is_continued = source.line(first - 1).endswith("\\") and "#" not in source.line(first - 1)
    is_first_on_line = not source.line(first)[:start].strip() and not is_continued
    return is_first_on_line and _NOTHING_MORE.fullmatch(source.line(last), end) is not None


def _is_string(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)
