"""What each instruction does to a state: a silent result, a question to decide first, or an event.

Only what can neither raise nor run code, and reads nothing that other code can change, is silent. An instruction that
has no function here, or for which it gives None, is an event just as it stands.
"""

import builtins
from typing import cast

from . import containers, scalars
from .builtin_names import is_builtin_exception
from .graph import Instruction
from .outcomes import FAILS, Operation, Outcome, Question, Raises, asked
from .state import Event, State
from .types import standard
from .values import FALSE, NONE, TRUE, UNBOUND, Const, Named, Private, Symbol, Term, Value, const, is_term

_SINGLETONS = (NONE, TRUE, FALSE, UNBOUND, const(...))


def identity(state: State, first: Value, second: Value) -> Value:
    """Whether two equal numbers, strings or tuples are one object is not defined, and so stays a question."""
    if isinstance(first, Const) or (
        isinstance(first, Symbol) and isinstance(second, Symbol) and first.number > second.number
    ):
        first, second = second, first
    if second == UNBOUND and not getattr(first, "may_be_unbound", False):
        return const(first == UNBOUND)
    is_an_object = isinstance(first, (Symbol, Private, Named)) or first in _SINGLETONS or is_term(first, "pick")
    if first == second and is_an_object:
        return TRUE
    if (
        isinstance(first, Private)
        or isinstance(second, Private)
        or (isinstance(first, Const) and first != second and {first, second} & {*_SINGLETONS})
    ):
        return FALSE
    one, other = state.types_of(first), state.types_of(second)
    if one and other and "other" not in one | other and one.isdisjoint(other):
        return FALSE
    if one == standard.BOOL and second in (TRUE, FALSE):
        return first if second == TRUE else scalars.denied(state, first)
    return state.resolved(Term("is", (first, second)))


def _read(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    (value,) = args
    if type(value) is not Const and not (type(value) is Symbol and value.may_be_unbound):
        return value
    is_unbound = identity(state, value, UNBOUND)
    if is_unbound == TRUE:
        return Raises(Term("error", (Named("builtin", "UnboundLocalError"),)))
    return value if is_unbound == FALSE else Question(is_unbound)


def _truth(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    (value,) = args
    if isinstance(value, Const):
        return NONE if value.value else FAILS
    if isinstance(value, Private):
        content = state.heap[value]
        return NONE if value.kind == "function" else containers.truth(content)
    if is_term(value, "tuple"):
        return containers.truth(value)
    if state.is_a(value, standard.BOOL):
        return asked(state, value)
    if state.is_a(value, standard.IMMUTABLE):
        condition = Term("truth", (value,))
        if (known := state.facts.get(condition)) is not None:
            return NONE if known else FAILS
        types = state.types_of(value)
        if types in (standard.INT, standard.STR):
            return asked(state, scalars.denied(state, Term("Eq", (value, const(0 if types == standard.INT else "")))))
        return Question(condition)
    return None


def _matches(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    exception, *classes = args
    if len(classes) == 1 and isinstance(classes[0], Term) and classes[0].op == "tuple":
        classes = list(map(state.resolved, classes[0].parts))
    if not all(_builtin_class(each) or state.is_a(each, standard.EXCEPTION_CLASS) for each in classes):
        return Event("matches", None, (exception, *dict.fromkeys(classes)))
    for each in classes:
        if (outcome := asked(state, _is_instance(state, exception, each))) is not FAILS:
            return outcome
    return FAILS


def _is_instance(state: State, exception: Value, kind: Value) -> Value:
    if wanted := _builtin_class(kind):
        if wanted is BaseException:
            return TRUE
        if isinstance(exception, Term) and exception.op == "error" and (own := _builtin_class(exception.parts[0])):
            if wanted is not UnboundLocalError:  # An unbound variable of an enclosing function gives a plain NameError.
                return const(issubclass(own, wanted))
        for fact, holds in state.facts.items():
            if isinstance(fact, Term) and fact.op == "matches" and fact.parts[0] == exception:
                if (seen := _builtin_class(fact.parts[1])) and (
                    issubclass(seen, wanted) if holds else issubclass(wanted, seen)
                ):
                    return const(holds)
    return Term("matches", (exception, kind))


def _builtin_class(value: Value) -> type[BaseException] | None:
    match value:
        case Named("builtin", name) if is_builtin_exception(name):
            return cast(type[BaseException], getattr(builtins, name))
    return None


def _cell_get(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    return state.heap[args[0]] if isinstance(args[0], Private) else None


def _cell_set(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    if isinstance(args[0], Private):
        state.heap[args[0]] = args[1]
        return NONE
    return None


def _pick(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    (values,), number = args, instruction.detail
    assert isinstance(number, int)
    return (
        values.parts[number]
        if isinstance(values, Term) and values.op == "tuple"
        else Term("pick", (values, const(number)))
    )


def _unpack(state: State, instruction: Instruction, args: tuple[Value, ...]) -> Outcome:
    (values,) = args
    fits = isinstance(values, Term) and values.op == "tuple" and instruction.detail == (len(values.parts), None)
    return values if fits else None


OPERATIONS: dict[str, Operation] = {
    "move": lambda state, instruction, args: args[0],
    "read": _read,
    "truth": _truth,
    "retest": _truth,
    "is": lambda state, instruction, args: identity(state, *args),
    "matches": _matches,
    "reraise": lambda state, instruction, args: Raises(args[0]),
    "tuple": lambda state, instruction, args: Term("tuple", args),
    "slice": lambda state, instruction, args: Term("slice", args),
    "pick": _pick,
    "unpack": _unpack,
    "cell": lambda state, instruction, args: state.made("cell", UNBOUND),
    "cell-get": _cell_get,
    "cell-set": _cell_set,
    "content": lambda state, instruction, args: Term("content", args),
    "function": lambda state, instruction, args: state.made(
        "function", Term("function", (const(instruction.detail), *args))
    ),
    **containers.OPERATIONS,
    **scalars.OPERATIONS,
}
