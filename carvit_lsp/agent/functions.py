"""Puts whole functions into a module. A small model can write one, but neither quote the old one nor copy the rest."""

import textwrap
from collections.abc import Iterator, Sequence

import libcst as cst
import libcst.matchers as m

from ..core.errors import CarvitError

_IMPORTS = m.SimpleStatementLine([m.AtLeastN(n=1, matcher=m.Import() | m.ImportFrom())])
_DOCSTRING = m.SimpleStatementLine([m.Expr(m.SimpleString() | m.ConcatenatedString())])

Holder = cst.Module | cst.ClassDef


def with_functions(text: str, code: str) -> str:
    """Each function of `code` takes the place of its namesake, or is added. So are the imports that the text lacks."""
    module = _parsed(text, "The file")
    given = _parsed(textwrap.dedent(code), "`code`")
    functions = list(_functions(given))
    if not functions:
        raise CarvitError("`code` has no function. Give a whole `def`, or use edit_file.")
    if not all(m.matches(line, m.FunctionDef() | _IMPORTS | _DOCSTRING) for line in _all_in(given)):
        raise CarvitError("`code` may hold only functions and imports. Use edit_file for the rest.")
    for holder, function in functions:
        module = _placed(module, function, holder.name.value if isinstance(holder, cst.ClassDef) else None)
    for line in (line for line in given.body if m.matches(line, _IMPORTS)):
        line = line.with_changes(leading_lines=[])
        if not any(line.deep_equals(own.with_changes(leading_lines=[])) for own in module.body):
            at = next((n for n, own in enumerate(module.body) if not m.matches(own, _IMPORTS | _DOCSTRING)), 0)
            module = module.with_changes(body=[*module.body[:at], line, *module.body[at:]])
    return module.code


def _parsed(text: str, subject: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        raise CarvitError(f"{subject} is not valid Python, at line {error.raw_line}.") from error


def _statements(holder: Holder) -> Sequence[cst.CSTNode]:
    return holder.body if isinstance(holder, cst.Module) else holder.body.body


def _all_in(holder: Holder) -> Iterator[cst.CSTNode]:
    for statement in _statements(holder):
        yield from _all_in(statement) if isinstance(statement, cst.ClassDef) else [statement]


def _functions(holder: Holder) -> Iterator[tuple[Holder, cst.FunctionDef]]:
    for statement in _statements(holder):
        if isinstance(statement, cst.FunctionDef):
            yield holder, statement
        elif isinstance(statement, cst.ClassDef):
            yield from _functions(statement)


def _placed(module: cst.Module, new: cst.FunctionDef, in_class: str | None) -> cst.Module:
    name, classes = new.name.value, [node for node in module.body if isinstance(node, cst.ClassDef)]
    is_method = bool(in_class) or [each.name.value for each in new.params.params[:1]] in (["self"], ["cls"])
    holders = [node for node in classes if in_class in (None, node.name.value)] if is_method else []
    found = [
        old
        for holder, old in _functions(module)
        if old.name.value == name and (holder in holders if is_method else holder is module)
    ]
    if len(found) == 1:
        return cst.ensure_type(module.deep_replace(found[0], _succeeding(found[0], new)), cst.Module)
    if found or (is_method and len(holders) != 1):
        raise CarvitError(f"It is not clear where `{name}` goes. Put it under its `class` line, or use edit_file.")
    blank, new = cst.EmptyLine(indent=False), new.with_changes(body=_block(new))
    if not is_method:
        added = new.with_changes(leading_lines=[blank] * 2 * bool(module.body))
        return module.with_changes(body=[*module.body, added], has_trailing_newline=True)
    if not isinstance(block := holders[0].body, cst.IndentedBlock):
        raise CarvitError("That class is written on one line. Use edit_file.")
    longer = block.with_changes(body=[*block.body, new.with_changes(leading_lines=[blank])])
    return cst.ensure_type(module.deep_replace(block, longer), cst.Module)


def _block(function: cst.FunctionDef) -> cst.IndentedBlock:
    """Its body, on lines of its own."""
    if isinstance(body := function.body, cst.SimpleStatementSuite):
        parts = (part.with_changes(semicolon=cst.MaybeSentinel.DEFAULT) for part in body.body)
        return cst.IndentedBlock([cst.SimpleStatementLine([part]) for part in parts], body.trailing_whitespace)
    return cst.ensure_type(body, cst.IndentedBlock)


def _succeeding(old: cst.FunctionDef, new: cst.FunctionDef) -> cst.FunctionDef:
    """It keeps the comments above the old one, and the decorators and docstring that it leaves out."""
    body = _block(new)
    if old.get_docstring() is not None and new.get_docstring() is None:
        body = body.with_changes(body=[_block(old).body[0], *body.body])
    return new.with_changes(body=body, leading_lines=old.leading_lines, decorators=new.decorators or old.decorators)
