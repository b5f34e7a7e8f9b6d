"""What can be told of a string that code puts together."""

import ast
import re
import textwrap
from functools import lru_cache
from itertools import islice, product

from ..core.source import Source
from .module import Module, ParseError
from .names import assigned_value, last_name

HOLE, OWN_NAME, OWN_PACKAGE = "\0", "\1", "\2"
"""They stand for any text, for `__name__` and for `__package__`."""
FORMAT_FIELD = re.compile(r"\{\w*\.(\w+)")
"""The attribute that a field of `str.format` reads."""

_MOST = 32
_DEEPEST = 6
_FIELD = {"%": re.compile(r"%[sd]"), "format": re.compile(r"\{\w*\}")}


def texts(module: Module, node: ast.AST | None, depth: int = 0) -> list[str]:
    """Each text that the expression may give."""

    def joined(*parts: ast.AST | str) -> list[str]:
        choices = ([part] if isinstance(part, str) else texts(module, part, depth + 1) for part in parts)
        return [re.sub(f"{HOLE}+", HOLE, "".join(pieces)) for pieces in islice(product(*choices), _MOST)]

    def filled(template: ast.AST, style: str, values: list[ast.expr]) -> list[str]:
        fixed = _FIELD[style].split(joined(template)[0])
        given = list[ast.AST | str](values if len(values) == len(fixed) - 1 else [HOLE] * (len(fixed) - 1))
        return joined(*(part for pair in zip(fixed, [*given, ""], strict=True) for part in pair))

    match node if depth < _DEEPEST else None:
        case ast.Constant(str(text)):
            return [text]
        case ast.Name("__name__"):
            return [OWN_NAME]
        case ast.Name("__package__"):
            return [OWN_PACKAGE]
        case ast.Name() as name if bindings := module.bindings_of(name):
            found = [text for b in bindings for text in texts(module, assigned_value(module, b), depth + 1)]
            return found if len(found) <= _MOST else [HOLE]
        case ast.List([_, *_] as items) | ast.Tuple([_, *_] as items):
            return [text for item in items for text in texts(module, item, depth + 1)]
        case ast.IfExp(_, first, second) | ast.BoolOp(_, [first, second]):
            return joined(first) + joined(second)
        case ast.JoinedStr(values):
            return joined(*values)
        case ast.FormattedValue(value):
            return joined(value)
        case ast.BinOp(left, ast.Add(), right):
            return joined(left, right)
        case ast.BinOp(left, ast.Mod(), right):
            return filled(left, "%", right.elts if isinstance(right, ast.Tuple) else [right])
        case ast.Call(ast.Attribute(template, "format"), values):
            return filled(template, "format", values)
        case ast.Call(ast.Attribute(ast.Constant(str(glue)), "join"), [ast.List(items) | ast.Tuple(items)]):
            return joined(*[part for item in items for part in (glue, item)][1:])
    return [HOLE]


def files_named(module: Module) -> list[tuple[ast.AST, str]]:
    """Each expression that gives a text ending in `.py`, with that text."""
    found: list[tuple[ast.AST, str]] = []
    for node, text in (each for each in module.strings if each[1].endswith(".py")):
        whole = module.parent(node)
        built = texts(module, whole) if isinstance(whole, (ast.JoinedStr, ast.BinOp)) else []
        found += [(node, text), *((node, each) for each in built if each.endswith(".py") and HOLE not in each)]
    return found


def homes_asked_for(module: Module) -> list[tuple[ast.expr, ast.expr]]:
    """Each expression that gives the path of a module's file, with that module."""
    found: list[tuple[ast.expr, ast.expr]] = [(node, node.value) for node in module.attributes.get("__file__", ())]
    for spec in module.attributes.get("__spec__", ()):
        if isinstance(origin := module.parent(spec), ast.Attribute) and origin.attr == "origin":
            found.append((origin, spec.value))
    calls = module.nodes(ast.Call) if "inspect" in module.source.text else []
    return found + [(c, c.args[0]) for c in calls if c.args and last_name(module, c) in ("getfile", "getsourcefile")]


@lru_cache(maxsize=4096)
def names_as_code(text: str, name: str) -> bool:
    """Whether the text reads the name as Python, a query, a formula or a template would. A word in prose does not."""
    word = re.escape(name)
    if not re.search(rf"(?<!\w){word}(?!\w)", text):
        return False
    if re.search(
        rf"(?<!\w)@{word}\b|(?is:\bselect\b.*\b(from|join)|\A\s*from)\s+{word}\b(?! import)|(\{{\{{?|\$\{{?) *{word}\b",
        text,
    ):
        return True
    try:
        program = Module(Source(textwrap.dedent(text.replace(HOLE, "_").replace("~", "+")).strip()))
    except ParseError:
        return re.search(rf"(?<![\w.]){word}(\.\w+)*[(\[]\S", text) is not None
    return not text.startswith("-") and name in program.scopes.module.reads and name not in program.scopes.module.locals


def fits(text: str, name: str) -> bool:
    """Whether filling the holes can give the name."""
    return re.fullmatch(".*".join(map(re.escape, text.split(HOLE))), name) is not None
