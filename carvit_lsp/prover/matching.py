"""Whether a value of the old version is the same as one of the new.

Two private objects are if their contents are. From then on they are one symbol, since other code can reach them.
"""

from collections.abc import Callable, Iterable

from .lowering import Code
from .state import State
from .values import Const, Private, Symbol, Term, Value

SameCode = Callable[[Code, Code], list[tuple[int, int]] | None]
"""If two functions do the same: which cell of the first stands for which of the second."""


class Matching:
    def __init__(self, state: State, same_code: SameCode) -> None:
        self.difference: tuple[Value, Value] | None = None
        """The innermost values that are not the same."""
        self._state = state
        self._same_code = same_code
        self._pairs: dict[Private, Private] = {}
        self._taken: set[Private] = set()

    def all(self, pairs: Iterable[tuple[Value, Value]]) -> bool:
        return all(self.same(*pair) for pair in pairs)

    def same(self, old: Value, new: Value) -> bool:
        old, new = self._state.resolved(old), self._state.resolved(new)
        if type(old) is Private and type(new) is Private:
            is_same = self._same_objects(old, new)
        elif type(old) is Term and type(new) is Term and (old.op, len(old.parts)) == (new.op, len(new.parts)):
            is_same = self.all(zip(old.parts, new.parts, strict=True))
        else:
            is_same = type(old) is type(new) and old == new
        self.difference = self.difference or (None if is_same else (old, new))
        return is_same

    def commit(self) -> None:
        """Lets all that has been matched escape."""
        state = self._state
        for old, new in self._pairs.items():
            state.known[old] = state.known[new] = symbol = Symbol()
            if (types := state.types_of(old)) and "other" not in types:
                state.types[symbol] = types

    def _same_objects(self, old: Private, new: Private) -> bool:
        if old in self._pairs or new in self._taken or old.kind != new.kind:
            return self._pairs.get(old) is new
        self._pairs[old] = new
        self._taken.add(new)
        match self._state.heap[old], self._state.heap[new]:
            case Term("function", (Const(Code() as first), had, *cells)), Term(
                "function", (Const(Code() as second), has, *others)
            ):
                places = self._same_code(first, second)
                return places is not None and self.all([(had, has), *((cells[a], others[b]) for a, b in places)])
            case contents:
                return self.same(*contents)
