"""Writes instructions, and knows where an exception, a `break` or a `return` goes from the place in hand."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count

from ..graph import Handler, Instruction, Label, Operand, Register, Unsupported
from ..version import Version

_MOST_INSTRUCTIONS = 200_000


@dataclass(frozen=True)
class Loop:
    leave: Label
    again: Label


@dataclass(frozen=True)
class CleanUp:
    """Code that runs however a block is left. It is written again for each way out, as it stands in `around`."""

    write: Callable[[], object]
    around: "Place"


@dataclass(frozen=True)
class InlinedCall:
    result: Register
    end: Label


@dataclass(frozen=True)
class Place:
    """`exits` are what a jump out of here passes, the innermost last."""

    handler: Handler
    handling: Register | None = None
    exits: tuple[Loop | CleanUp | InlinedCall, ...] = ()


class Builder(ABC):
    """The kinds of code nest in each other, so the ways into them are declared here."""

    def __init__(self, version: Version) -> None:
        self.version, self.attempt, self.module = version, version.attempt, version.module
        self.instructions: list[Instruction] = []
        self._registers = count()
        self.place = Place(self.handler())
        self.node: ast.AST = version.module.tree
        """The innermost written code that is being lowered."""
        self.sources: dict[Register, ast.AST] = {}

    @abstractmethod
    def value(self, node: ast.expr) -> Operand: ...

    @abstractmethod
    def test(self, node: ast.expr, otherwise: Label) -> None:
        """Goes on if the expression is true."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Operand) -> None: ...

    @abstractmethod
    def block(self, statements: Sequence[ast.stmt]) -> None: ...

    def register(self) -> Register:
        return next(self._registers)

    def handler(self) -> Handler:
        return Handler(Label(), self.register())

    def do(
        self,
        op: str,
        *args: Operand,
        detail: Hashable = None,
        other: Label | None = None,
        target: Register | None = None,
    ) -> Instruction:
        sources = tuple(self.sources.get(arg) if isinstance(arg, int) else None for arg in args)
        place = self.place
        self.instructions.append(
            Instruction(op, args, detail, target, other, place.handler, place.handling, self.node, sources)
        )
        return self.instructions[-1]

    def compute(self, op: str, *args: Operand, detail: Hashable = None, other: Label | None = None) -> Register:
        self.do(op, *args, detail=detail, other=other, target=(target := self.register()))
        return target

    def move(self, target: Register, value: Operand) -> None:
        self.do("move", value, target=target)

    def jump(self, label: Label) -> None:
        self.do("jump", other=label)

    def mark(self, label: Label) -> Label:
        label.index = len(self.instructions)
        return label

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        outer = self.node
        if node in self.module.scopes.scope_of and hasattr(node, "lineno"):
            self.node = node
        yield
        self.node = outer

    @contextmanager
    def within(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, place
        yield
        self.place = outer

    def inside(self, way_out: Loop | CleanUp | InlinedCall | None, handler: Handler | None = None) -> Place:
        exits = (*self.place.exits, way_out) if way_out else self.place.exits
        return replace(self.place, handler=handler or self.place.handler, exits=exits)

    def handling(self, exception: Register) -> Place:
        return replace(self.place, handling=exception)

    def leave(self, kind: type[Loop | InlinedCall]) -> Loop | InlinedCall | None:
        """Writes the clean-ups on the way out to the nearest exit of that kind, which is None for the whole body."""
        for way_out in reversed(self.place.exits):
            if isinstance(way_out, CleanUp):
                with self.within(way_out.around):
                    way_out.write()
            elif isinstance(way_out, kind):
                return way_out
        return None

    def protected(self, body: Callable[[], object], clean_up: Callable[[], object]) -> None:
        """`try` and `finally`."""
        handler, end = self.handler(), Label()
        with self.within(self.inside(CleanUp(clean_up, self.place), handler)):
            body()
        clean_up()
        self.jump(end)
        self.mark(handler.label)
        with self.within(self.handling(handler.exception)):
            clean_up()
        self.do("reraise", handler.exception)
        self.mark(end)
        if len(self.instructions) > _MOST_INSTRUCTIONS:
            raise Unsupported("its `finally` blocks nest too deeply", self.node)

    def mangled(self, node: ast.AST, name: str) -> str:
        scope = self.module.scopes.scope_of.get(node)
        return scope.mangled(name) if scope else name
