"""Silent work on builtin strings and numbers. Each result has one form, so that equal ones are seen to be equal."""

import re
from dataclasses import replace

from .folding import folded
from .graph import Instruction
from .outcomes import Operation, Outcome
from .state import Event, State
from .types import standard
from .values import Const, Symbol, Term, Value, const

Args = tuple[Value, ...]

_FLIPPED = {"Eq": "Eq", "NotEq": "NotEq", "Lt": "Gt", "Gt": "Lt", "LtE": "GtE", "GtE": "LtE"}
_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>^]))?"
    r"(?P<rest>[-+ ]?#?(?P<zero>0?)(?P<width>\d{0,4})[,_]?(?:\.\d{1,3})?)(?P<kind>[bdeEfFgGosxX%]?)",
    re.S,
)
_SAMPLES = {"str": "", "int": 1, "bool": True, "float": 1.0}
_DECLINING = standard.STR | standard.BYTES | standard.INT | standard.NONE
_SHOWN_PLAINLY = standard.SCALARS | standard.NONE


def denied(state: State, condition: Value) -> Value:
    if isinstance(condition, Term) and condition.op == "not":
        return state.resolved(condition.parts[0])
    return state.resolved(Term("not", (condition,)))


def text(state: State, parts: Args) -> Value:
    joined: list[Value] = []
    for part in (
        inner for each in parts for inner in (each.parts if isinstance(each, Term) and each.op == "text" else (each,))
    ):
        if isinstance(part, Const) and joined and isinstance(joined[-1], Const):
            joined[-1] = const(f"{joined[-1].value}{part.value}")
        elif part != const(""):
            joined.append(part)
    return Term("text", tuple(joined)) if len(joined) > 1 else joined[0] if joined else const("")


def arithmetic(state: State, instruction: Instruction, args: Args) -> Outcome:
    op = str(instruction.detail)
    if known := folded(op, args):
        return known
    left, right = args[0], args[-1]
    if op == "Add" and all(state.is_a(each, standard.STR) for each in args):
        return text(state, args)
    if all(state.is_a(each, standard.WHOLE) for each in args):
        is_total = op in ("Add", "Sub", "Mult", "USub") or (
            op in ("FloorDiv", "Mod") and isinstance(right, Const) and right.value
        )
        if is_total:
            ordered = (right, left) if op in ("Add", "Mult") and _goes_second(left, right) else args
            return Term("int", (const(op), *ordered))
    elif op in ("Add", "Sub", "Mult", "USub") and all(state.is_a(each, standard.FLOAT) for each in args):
        return Term("float", (const(op), *args))
    if instruction.op == "in-place" and state.is_a(left, standard.IMMUTABLE):  # It has no method for `+=` and its like.
        return Event("binary", op, args)
    return None


def _goes_second(left: Value, right: Value) -> bool:
    if isinstance(left, Symbol) and isinstance(right, Symbol):
        return left.number > right.number
    return isinstance(left, Const) and not isinstance(right, Const)


def _sum(state: State, instruction: Instruction, args: Args) -> Outcome:
    is_whole = all(state.is_a(each, standard.WHOLE) for each in args)
    return arithmetic(state, replace(instruction, detail="Add"), args) if is_whole else None


def _compare(state: State, instruction: Instruction, args: Args) -> Outcome:
    op, (left, right) = str(instruction.detail), args
    if known := folded(op, args):
        return known
    are = {
        kind: all(state.is_a(each, kind) for each in args) for kind in (standard.STR, standard.WHOLE, standard.NUMBERS)
    }
    if op in ("Eq", "NotEq") and all(state.is_a(each, _SHOWN_PLAINLY) for each in args):
        equal = state.resolved(Term("Eq", (right, left) if _goes_second(left, right) else args))
        return equal if op == "Eq" else denied(state, equal)
    if any(are.values()) and op not in ("Eq", "NotEq"):
        op, left, right = (_FLIPPED[op], right, left) if op in ("Gt", "GtE") else (op, left, right)
        if op == "Lt" and are[standard.WHOLE] and isinstance(left, Const) and isinstance(left.value, int):
            op, left = "LtE", const(left.value + 1)
        elif op == "LtE" and are[standard.WHOLE] and isinstance(right, Const) and isinstance(right.value, int):
            op, right = "Lt", const(right.value + 1)
        if op == "LtE" and (are[standard.STR] or are[standard.WHOLE]):  # Not for floats: NaN is neither.
            return denied(state, state.resolved(Term("Lt", (right, left))))
        return state.resolved(Term(op, (left, right)))
    if state.is_a(left, _DECLINING) and not isinstance(right, Const) and not state.is_a(right, _DECLINING):
        # The left one's own method declines, or else a subclass on the right is asked first, or inherits that method.
        return Event("compare", _FLIPPED[op], (right, left))
    return None


def _convert(state: State, instruction: Instruction, args: Args) -> Outcome:
    (value,), conversion = args, str(instruction.detail)
    if conversion == "s" and state.is_a(value, standard.STR):
        return value
    if not state.is_a(value, _SHOWN_PLAINLY):
        return None
    if state.is_a(value, _SHOWN_PLAINLY - standard.STR):
        conversion = "s"
        if isinstance(value, Const) and (not isinstance(value.value, int) or abs(value.value) < 10**100):
            return const(str(value.value))
    return Term("shown", (value, const(f"!{conversion}")))


def _format(state: State, instruction: Instruction, args: Args) -> Outcome:
    value, spec = args
    if not (isinstance(spec, Const) and isinstance(spec.value, str)):
        return None
    if not spec.value:
        if state.is_a(value, _SHOWN_PLAINLY):
            return _convert(state, replace(instruction, detail="s"), args[:1])
        return Event("convert", "s", args[:1]) if state.is_a(value, standard.ITERABLES) else None
    return _formatted(state, instruction, value, spec.value)


def _formatted(state: State, instruction: Instruction, value: Value, spec: str) -> Outcome:
    found, types = _SPEC.fullmatch(spec), state.types_of(value)
    if not (found and types and (types == standard.STR or types <= standard.NUMBERS)):
        return None
    try:
        for name in types:
            format(_SAMPLES[name], spec)
    except ValueError:
        return None
    fill, align, kind = found["fill"] or " ", found["align"], found["kind"]
    if not found["zero"]:
        fill, align = (fill, align or ("<" if types == standard.STR else ">")) if found["width"] else ("", "")
    else:
        fill, align = found["fill"] or "", align or ""
    kind = kind or ("s" if types == standard.STR else "d" if types <= standard.WHOLE else "")
    whole = f"{fill}{align}{found['rest']}{kind}"
    if whole == "s" or (whole == "d" and types == standard.INT):
        return _convert(state, replace(instruction, detail="s"), (value,))
    return Term("shown", (value, const(whole)))


def _percent(state: State, instruction: Instruction, args: Args) -> Outcome:
    """`%d` converts its value first, and no format pads digits as `%.3d` does."""
    assert isinstance(instruction.detail, tuple)
    flags, width, precision, kind = instruction.detail
    is_float = kind in "eEfFgG"
    if not state.is_a(args[0], standard.NUMBERS if is_float else standard.WHOLE) or (precision and not is_float):
        return None
    sign = "+" if "+" in flags else " " * (" " in flags)
    align, zero = ("<", "") if "-" in flags else ("", "0" * ("0" in flags))
    spec = f"{align * bool(width)}{sign}{'#' * ('#' in flags)}{zero * bool(width)}{width}{precision}"
    return _formatted(state, instruction, args[0], spec + ("d" if kind in "iu" else kind))


OPERATIONS: dict[str, Operation] = {
    "unary": arithmetic,
    "sum": _sum,
    "compare": _compare,
    "convert": _convert,
    "format": _format,
    "percent": _percent,
    "text": lambda state, instruction, args: text(state, args),
}
