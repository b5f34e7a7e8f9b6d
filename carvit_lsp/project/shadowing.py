"""What other files can do to make two spellings of the same code differ."""

import ast
from pathlib import Path
from typing import cast

from ..analysis import known
from ..analysis.exports import star_gives
from ..analysis.imports import Import
from ..analysis.module import BUILTINS, Module
from ..analysis.names import last_name, qualified
from ..analysis.scopes import line_of
from ..core.evidence import Evidence
from .index import Index
from .layout import location_of
from .words import STAR

_IN_STANDARD_MODULES = frozenset("TimeoutError abs compile copyright exit filter format open pow".split())
"""Builtins whose names some standard module gives to something else."""
_IGNORE_ORDER = ("set", "frozenset", "sorted", "len", "hasattr")


def star_may_give(index: Index, file: Path, star: Import, name: str, seen: frozenset[Path] = frozenset()) -> bool:
    sources = index.layout.modules(star.level, star.module, file)
    if not sources:
        is_standard = not star.level and known.is_standard(star.dotted)
        return not (is_standard and name in BUILTINS) or name in _IN_STANDARD_MODULES
    for location in sources:
        source, summary = index.file_at(location), index.summary_at(location)
        if not summary.is_readable or (*location, name) in index.layout:
            return True
        if source and source not in seen and star_gives(summary.exports, name):
            if name in summary.globals or (summary.exports and name in summary.exports.names):
                return True
            if any(star_may_give(index, source, inner, name, seen | {file, source}) for inner in summary.stars):
                return True
    return False


def star_clash(index: Index, file: Path, name: str) -> Evidence | None:
    """Follows star imports of the file, and of the files that pass its names on in that way."""
    if not star_gives(index.summary(file).exports, name):
        return None
    givers = [location_of(file)]
    for giver in givers:
        for other in index.mentioning(STAR):
            stars = (
                index.summary(other).stars
                if index.mentions(other, giver[-1]) or other.parts[: len(giver)] == giver
                else ()
            )
            star = next((s for s in stars if giver in index.layout.modules(s.level, s.module, other)), None)
            if star and index.mentions(other, name) and other != file:
                return Evidence(index.name(other), star.line, "has that name, and takes in all of this module's")
            if star and location_of(other) not in givers and star_gives(index.summary(other).exports, name):
                givers.append(location_of(other))
    return None


def reader(index: Index, file: Path, name: str) -> Evidence | None:
    """A library's `__all__` does not count."""
    memo = index.memo(file)
    if (key := f"reads {name}") not in memo:
        module = index.summary(file).parsed()
        uses: list[ast.expr] = [*module.attributes.get(name, ())]
        uses += [node for node in module.nodes(ast.Name) if node.id == name]
        uses += [node for node, text in module.strings if text == name and name.startswith("__")]
        read = (node for node in uses if _goes_through(module, node, name))
        memo[key] = [(line_of(node), qualified(module, node) or "") for node in read]
    for line, owner in cast(list[tuple[int, str]], memo[key]):
        parts = tuple(owner.lstrip(".").split("."))
        is_library = owner and owner[0] != "." and not index.layout.top_level(parts[0], file)
        if name != "__all__" or not is_library:
            return Evidence(index.name(file), line, f"reads `{name}`")
    return None


def _goes_through(module: Module, node: ast.expr, name: str) -> bool:
    """False for code that only defines it, or that adds to a list of names or asks what is in one, if anything."""
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        return False
    if name not in ("__all__", "__slots__"):
        return True
    match module.parent(node):
        case ast.Attribute(attr="append" | "extend" | "remove") | ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return False
        case ast.If() | ast.UnaryOp(ast.Not()):
            return False
        case ast.Call() as call if last_name(module, call) in _IGNORE_ORDER:
            return False
        case ast.Dict() as display if node in display.keys:
            return False
    match module.statement(node):
        case ast.Assign([ast.Name(target)], value) | ast.AugAssign(ast.Name(target), _, value):
            return target != name or any(isinstance(part, ast.Subscript) for part in ast.walk(value))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(target), "extend"))):
            return target != name
    return True
