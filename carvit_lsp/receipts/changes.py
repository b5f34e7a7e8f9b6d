"""Which nodes of a tree a change touches."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest


@dataclass
class Touched:
    """One side of a change. `whole` nodes are gone or new. Of those in `heads`, only a name or a flag differs."""

    whole: list[ast.AST] = field(default_factory=list)
    heads: list[ast.AST] = field(default_factory=list)


def touched(before: ast.AST, after: ast.AST) -> tuple[Touched, Touched]:
    sides = Touched(), Touched()
    _compare(before, after, sides)
    return sides


def _compare(old: object, new: object, sides: tuple[Touched, Touched]) -> None:
    if not isinstance(old, ast.AST) or type(old) is not type(new):
        for side, node in zip(sides, (old, new), strict=True):
            side.whole += [node] if isinstance(node, ast.AST) else []
        return
    assert isinstance(new, ast.AST)
    differs = False
    for name in old._fields:
        first, second = getattr(old, name, None), getattr(new, name, None)
        if isinstance(first, list) and isinstance(second, list) and all(map(_is_node, first + second)):
            pairs = list(_paired(first, second, (ast.dump, _kind)))
            differs |= len(first) != len(second) and name not in ("body", "orelse", "finalbody", "handlers", "cases")
        elif name == "kw_defaults" and isinstance(first, list) and isinstance(second, list):
            pairs = list(zip_longest(first, second))
        elif _is_node(first) or _is_node(second):
            pairs = [(first, second)]
            differs |= first is None or second is None
        else:
            pairs = []
            differs |= _spelling(first) != _spelling(second) and name != "kind"
        for pair in pairs:
            _compare(*pair, sides)
    if differs:
        for side, node in zip(sides, (old, new), strict=True):
            (side.whole if isinstance(node, ast.expr) else side.heads).append(node)


def _paired(
    old: Sequence[ast.AST], new: Sequence[ast.AST], keys: Sequence[Callable[[ast.AST], object]]
) -> Iterator[tuple[object, object]]:
    """Leaves out what is the same, pairs what is of one kind, and gives the rest no partner."""
    if not keys:
        yield from ((node, None) for node in old)
        yield from ((None, node) for node in new)
        return
    matcher = SequenceMatcher(None, list(map(keys[0], old)), list(map(keys[0], new)), autojunk=False)
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag != "equal":
            yield from _paired(old[a:b], new[c:d], keys[1:])
        elif keys[0] is _kind:
            yield from zip(old[a:b], new[c:d], strict=True)


def _kind(node: ast.AST) -> object:
    return type(node), isinstance(node, ast.stmt) and getattr(node, "name", None)


def _is_node(value: object) -> bool:
    return isinstance(value, ast.AST) and not isinstance(
        value, (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
    )


def _spelling(value: object) -> object:
    if isinstance(value, list):
        return list(map(_spelling, value))
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)
