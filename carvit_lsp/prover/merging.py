"""Closes loops, and keeps states from multiplying. Two states at one pair of places become one that stands for both.

Wherever they hold different values, the merged state holds a new symbol, and the same one for the same two values. So
it keeps every equality between the versions that both states had, and forgets the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from .graph import Graph
from .matching import Matching, SameCode
from .operations import identity
from .state import NEW, OLD, State
from .values import UNBOUND, Const, Named, Private, Symbol, Term, Value, is_term, leaves

T = TypeVar("T")

_MOST_ITEMS = 4


class _Unmergeable(Exception):
    """Private objects lie in different places."""


@dataclass(frozen=True)
class Merged:
    """If it `is_known`, the first state stood for the second already. If it `is_lopsided`, it forgets a value that only
    one version holds, such as a flag that stands for the other's place."""

    state: State
    is_known: bool
    is_lopsided: bool


def settle(state: State, graphs: Sequence[Graph]) -> State:
    """A copy with only what can still matter, and with every value as what it is known to be."""
    heap: dict[Private, Value] = {}
    alive: set[Value] = set()

    def is_alive(value: Value) -> bool:
        return all(leaf in alive or isinstance(leaf, (Const, Named)) for leaf in leaves(value))

    old, new = (
        {register: _kept(state, held.get(register, UNBOUND), alive, heap) for register in graph.live_at(place)}
        for graph, place, held in zip(graphs, state.places, state.registers, strict=True)
    )
    facts = {fact: holds for fact, holds in state.facts.items() if is_alive(fact)}
    types = {value: types for value, types in state.types.items() if is_alive(value)}
    known: dict[Value, Value] = {
        value: what for value, what in state.known.items() if isinstance(value, (Named, Term)) and is_alive(value)
    }
    return State(
        list(state.places), (old, new), heap, known, facts, types, list(state.spun), state.path, state.is_exact
    )


def share(state: State, same_code: SameCode, *, everything: bool) -> bool:
    """Lets pairs of equal private objects escape: those inside containers, or `everything`. That is always sound, and
    lets more states merge. Says whether any did."""
    old, new = (_privates(state, side, everything) for side in (OLD, NEW))
    is_shared = False
    for first in old:
        for second in new if first not in state.known else ():
            if second not in state.known and (matching := Matching(state, same_code)).same(first, second):
                matching.commit()
                is_shared = True
                break
    return is_shared


def shorten(state: State) -> None:
    """Forgets all but the last item of a long content that several private objects have alike."""
    long = [(p, c) for p, c in state.heap.items() if isinstance(c, Term) and c.op == "items" and c.parts[_MOST_ITEMS:]]
    forgotten: dict[Value, Value] = {}
    for private, content in long:
        is_shared = sum(content == other for _, other in long) > 1
        if private.kind == "list" and is_shared and not any(isinstance(leaf, Private) for leaf in leaves(content)):
            short = Term("items", (Term("spread", (Symbol(),)), content.parts[-1]))
            state.heap[private] = forgotten.setdefault(content, short)


def merged(first: State, second: State) -> Merged | None:
    """Both are settled."""
    try:
        return _Merging(first, second).merged()
    except _Unmergeable:
        return None


def _kept(state: State, value: Value, alive: set[Value], heap: dict[Private, Value]) -> Value:
    """Notes what can be reached from the value."""
    value = state.fully_resolved(value)
    for leaf in leaves(value) if type(value) is not Const else ():
        if leaf not in alive:
            alive.add(leaf)
            if isinstance(leaf, Private):
                heap[leaf] = _kept(state, state.heap[leaf], alive, heap)
    return value


def _privates(state: State, side: int, everything: bool) -> list[Private]:
    held = (leaf for value in reversed(state.registers[side].values()) for leaf in leaves(value))
    direct = [leaf for leaf in held if isinstance(leaf, Private)]
    contents = (state.heap[each] for each in direct if each.kind in ("list", "dict", "set"))
    inner = [leaf for content in contents for leaf in leaves(content) if isinstance(leaf, Private)]
    return list(dict.fromkeys(inner + direct * everything))


class _Merging:
    def __init__(self, first: State, second: State) -> None:
        self.first, self.second = first, second
        self.symbols: dict[tuple[Value, Value], Symbol] = {}
        self.sides: dict[Symbol, set[int]] = {}
        self.images: dict[Value, tuple[Value, Value]] = {}
        """For a leaf of the first state, what stands in its place in the second and in the merged one."""
        self.heap: dict[Private, Value] = {}
        self.taken: set[Private] = set()
        self.is_known = True

    def merged(self) -> Merged:
        first, second = self.first, self.second
        old, new = (
            {register: self.both(value, second.registers[side][register], side) for register, value in held.items()}
            for side, held in enumerate(first.registers)
        )
        state = State(
            list(first.places), (old, new), self.heap, {}, {}, {}, list(first.spun), second.path, is_exact=False
        )
        for (one, other), symbol in self.symbols.items():
            if (had := first.types_of(one)) is not None:
                has = second.types_of(other)
                self.is_known &= has is not None and has <= had
                if has is not None and had | has:
                    state.types[symbol] = had | has
        for value, types in first.types.items():
            if not isinstance(value, Symbol):
                self.keep(second.types_of(self.image(value, 0)) == types, state.types, value, types)
        for fact, holds in first.facts.items():
            self.keep(self.outcome(self.image(fact, 0)) is holds, state.facts, fact, holds)
        for value, what in first.known.items():
            self.keep(second.resolved(self.image(value, 0)) == what, state.known, value, what)
        is_lopsided = any(len(self.sides[symbol]) == 1 for (a, b), symbol in self.symbols.items() if a != b)
        return Merged(state, self.is_known, is_lopsided)

    def keep(self, is_true_of_both: bool, table: dict[Value, T], key: Value, entry: T) -> None:
        self.is_known &= is_true_of_both
        if is_true_of_both:
            table[self.image(key, 1)] = entry

    def outcome(self, fact: Value) -> bool | None:
        if isinstance(fact, Term) and fact.op == "is":
            fact = identity(self.second, *fact.parts)
        return bool(fact.value) if isinstance(fact, Const) else self.second.facts.get(fact)

    def image(self, value: Value, which: int) -> Value:
        if isinstance(value, Term):
            return Term(value.op, tuple(self.image(part, which) for part in value.parts))
        if isinstance(value, Symbol) and value not in self.images:  # It lay inside something that is forgotten.
            self.images[value] = Symbol(), Symbol()
        return self.images[value][which] if value in self.images else value

    def both(self, one: Value, other: Value, side: int) -> Value:
        if type(one) is Private or type(other) is Private:
            return self.private(one, other, side)
        if isinstance(one, (Const, Named)) and one == other:
            return one
        if isinstance(one, Term) and isinstance(other, Term) and _shape(one) == _shape(other):
            return Term(one.op, tuple(self.both(*pair, side) for pair in zip(one.parts, other.parts, strict=True)))
        if (symbol := self.symbols.get((one, other))) is None:
            if any(type(leaf) is Private for value in (one, other) for leaf in leaves(value)):
                raise _Unmergeable
            may_be_unbound = any(value == UNBOUND or getattr(value, "may_be_unbound", False) for value in (one, other))
            symbol = one if isinstance(one, Symbol) and one is other else Symbol(may_be_unbound=may_be_unbound)
            self.symbols[one, other] = symbol
            self.is_known &= isinstance(one, Symbol) and one not in self.images and one.may_be_unbound == may_be_unbound
            if isinstance(one, Symbol):
                self.images.setdefault(one, (other, symbol))
        self.sides.setdefault(symbol, set()).add(side)
        return symbol

    def private(self, one: Value, other: Value, side: int) -> Private:
        if not (isinstance(one, Private) and isinstance(other, Private) and one.kind == other.kind):
            raise _Unmergeable
        if one not in self.images and other not in self.taken:
            self.images[one] = other, one
            self.taken.add(other)
            had, has = self.first.heap[one], self.second.heap[other]
            if one.kind == "function" and not (
                isinstance(had, Term) and isinstance(has, Term) and _shape(had) == _shape(has)
            ):
                raise _Unmergeable
            self.heap[one] = self.both(had, has, side)
        elif self.images.get(one, (None,))[0] is not other:
            raise _Unmergeable
        return one


def _shape(term: Term) -> object:
    """Terms of one shape are merged part by part."""
    match term.op:
        case "function" | "int" | "float":
            return term.op, len(term.parts), term.parts[0]
        case "method" | "pick" | "shown":
            return term.op, term.parts[1]
    return term.op, [(is_term(part, "spread"), is_term(part, "entry")) for part in term.parts]
