"""What can come of one instruction."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from .graph import Instruction
from .state import Event, State
from .values import NONE, Const, Term, Value


@dataclass(frozen=True, slots=True)
class Question:
    """A silent condition that the path has not decided. The instruction runs again once it has."""

    condition: Value
    is_denied: bool = False


@dataclass(frozen=True, slots=True)
class Raises:
    exception: Value


class Failure(Enum):
    FAILS = "the test does not hold"


FAILS = Failure.FAILS

Outcome: TypeAlias = Value | Event | Question | Raises | Failure | None
Operation: TypeAlias = Callable[[State, Instruction, tuple[Value, ...]], Outcome]


def asked(state: State, condition: Value) -> Outcome:
    """The outcome of testing a value that is a `bool`."""
    condition = state.resolved(condition)
    if isinstance(condition, Const):
        return NONE if condition.value else FAILS
    return (
        Question(condition.parts[0], True)
        if isinstance(condition, Term) and condition.op == "not"
        else Question(condition)
    )
