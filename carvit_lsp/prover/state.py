"""Where both versions stand, and all that is known on the path that led there."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from .graph import Instruction, Register
from .types import standard
from .types.standard import Types, is_one_of
from .values import FALSE, NONE, TRUE, UNBOUND, Const, Named, Private, Symbol, Term, Value, const

OLD, NEW = 0, 1

_TYPES_OF_TERMS = {
    **dict.fromkeys(("is", "not", "truth", "matches", "Eq", "Lt", "LtE"), standard.BOOL),
    **dict.fromkeys(("text", "shown"), standard.STR),
    **dict.fromkeys(("tuple", "tuple-of"), standard.TUPLE),
    **{"int": standard.INT, "float": standard.FLOAT},
}
_TYPES_OF_PRIVATES = {"list": standard.LIST, "dict": standard.DICT, "set": standard.SET}


class Event(NamedTuple):
    """What a version does next that can run other code or raise. `finish` makes the instruction's result of the
    event's, also after an exception if the event `leaves_a_part`."""

    op: str
    detail: Hashable
    args: tuple[Value, ...]
    finish: Callable[["State", Symbol], Value] | None = None
    leaves_a_part: bool = False


class Turn(NamedTuple):
    """One choice on a path. `how` is "raises", or what a test gave. A `condition` was decided without an event,
    and the code tests its opposite if it `is_denied`."""

    before: "Turn | None"
    side: int
    instruction: Instruction
    how: str | bool
    condition: Value | None = None
    is_denied: bool = False


@dataclass(eq=False, slots=True)
class State:
    """`heap` has the content of what is private, and `known` what a value has turned out to be. `spun` are the loops
    that each side has been round since its last event. A state `is_exact` while some run is certain to reach it."""

    places: list[int]
    registers: tuple[dict[Register, Value], dict[Register, Value]]
    heap: dict[Private, Value]
    known: dict[Value, Value]
    facts: dict[Value, bool]
    types: dict[Value, Types]
    spun: list[frozenset[int]]
    path: Turn | None = None
    is_exact: bool = True
    has_joined: bool = False
    is_pending: bool = False

    def copy(self) -> "State":
        registers = dict(self.registers[OLD]), dict(self.registers[NEW])
        tables = dict(self.heap), dict(self.known), dict(self.facts), dict(self.types)
        return State(list(self.places), registers, *tables, list(self.spun), self.path, self.is_exact, self.has_joined)

    def resolved(self, value: Value) -> Value:
        """What the value is known to be. Its parts are left as they are."""
        if type(value) is Const:
            return value
        if type(value) is Term:
            if value.op == "not":
                return const(not inner.value) if type(inner := self.resolved(value.parts[0])) is Const else value
            if value.op in ("items", "tuple"):
                return value
            if value.op != "truth" and (fact := self.facts.get(value)) is not None:
                return TRUE if fact else FALSE
        found = self.known.get(value)
        return value if found is None else self.resolved(found)

    def fully_resolved(self, value: Value) -> Value:
        value = self.resolved(value)
        if type(value) is not Term:
            return value
        parts = tuple(map(self.fully_resolved, value.parts))
        return value if parts == value.parts else self.resolved(Term(value.op, parts))

    def made(self, kind: str, content: Value) -> Private:
        self.heap[private := Private(kind)] = content
        return private

    def types_of(self, value: Value) -> Types | None:
        match value:
            case Const():
                return frozenset() if value == UNBOUND else standard.OF_CONSTANTS.get(type(value.value), standard.OTHER)
            case Private():
                return _TYPES_OF_PRIVATES.get(value.kind, standard.OTHER)
            case Term() if value.op in _TYPES_OF_TERMS:
                return _TYPES_OF_TERMS[value.op]
            case Named("builtin", "__debug__"):
                return standard.BOOL
        return self.types.get(value)

    def is_a(self, value: Value, types: Types) -> bool:
        return is_one_of(self.types_of(value), types)

    def learn(self, value: Value, types: Types | None) -> bool:
        """Says whether that is news."""
        known = self.types_of(value)
        if (
            not types
            or "other" in types
            or isinstance(value, (Const, Private))
            or (known is not None and known <= types)
        ):
            return False
        if (isinstance(value, Term) and value.op in _TYPES_OF_TERMS) or (known is not None and known.isdisjoint(types)):
            return False
        self.types[value] = types = types if known is None or "other" in known else types & known
        if types == standard.BOOL and (truth := self.facts.get(Term("truth", (value,)))) is not None:
            self.known[value] = const(truth)
        elif types == standard.NONE and not getattr(value, "may_be_unbound", False):
            self.known[value] = NONE
        return True

    def decide(self, condition: Value, outcome: bool) -> None:
        if not isinstance(condition, Term) or condition.op not in _TYPES_OF_TERMS:
            self.known[condition] = const(outcome)
            return
        self.facts[condition] = outcome
        if outcome and condition.op in ("is", "Eq"):
            value, other = condition.parts
            is_certain = (
                other in (NONE, TRUE, FALSE, UNBOUND)
                if condition.op == "is"
                else self._is_only_equal_to_itself(value, other)
            )
            if is_certain and isinstance(other, Const) and not isinstance(value, Const):
                self.known[value] = other

    def _is_only_equal_to_itself(self, value: Value, other: Value) -> bool:
        return self.types_of(value) == self.types_of(other) and self.types_of(other) in (standard.STR, standard.INT)
