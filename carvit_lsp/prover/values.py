"""What a register holds while the two versions are walked. Equal values are the same object, or equal and immutable."""

import ast
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeAlias


class Const(NamedTuple):
    """`spelling` keeps `1` from `1.0` and `True`, and `0.0` from `-0.0`."""

    value: Hashable
    spelling: str


@dataclass(frozen=True, slots=True)
class Named:
    """A `builtin`, a `standard` object, or a `global` that does not change."""

    kind: str
    name: str


@dataclass(eq=False, slots=True)
class Symbol:
    """An unknown object that both versions have. `given_by` is the expression that gave it in each, if just one did.
    `origin` is the old version's operation that gave it, and its code, for notes."""

    given_by: tuple[ast.AST | None, ast.AST | None] = (None, None)
    may_be_unbound: bool = False
    origin: tuple[str, ast.AST] | None = None
    number: int = field(default_factory=count().__next__)


@dataclass(eq=False, slots=True)
class Private:
    """A list, dict, set, cell or function that one version has made, and that no other code can reach yet."""

    kind: str


class Term(NamedTuple):
    """The result of an operation that can neither raise nor run code."""

    op: str
    parts: tuple["Value", ...]


Value: TypeAlias = Const | Named | Symbol | Private | Term


def const(value: Hashable) -> Const:
    return Const(value, repr(value) if isinstance(value, (float, complex)) else type(value).__name__)


NONE, TRUE, FALSE = map(const, (None, True, False))
UNBOUND = Const(None, "unbound")
EMPTY = Term("items", ())
"""A container's content is a term of `items`, among which a `spread` stands for any number of unknown ones."""


def is_term(value: Value, op: str) -> bool:
    return isinstance(value, Term) and value.op == op


def leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, Term):
        for part in value.parts:
            yield from leaves(part)
    else:
        yield value
