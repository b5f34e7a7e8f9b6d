"""Operations on constants, carried out where the result is small and the same on every Python."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from .values import Const, Value, const

OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "MatMult": operator.matmul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "UAdd": operator.pos,
    "USub": operator.neg,
    "Invert": operator.invert,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
"""By the name of the operator's class in `ast`."""

_LARGEST = 2**256
_LARGEST_EXPONENT = 128


def folded(op: str, values: Sequence[Value]) -> Const | None:
    operands = [value.value for value in values if isinstance(value, Const)]
    if len(operands) < len(values) or op not in OPERATORS:
        return None
    numbers = [operand for operand in operands if isinstance(operand, (int, float))]
    if len(numbers) < len(operands):
        are_texts = {type(operand) for operand in operands} in ({str}, {bytes})
        if not are_texts or op in ("Mod", "Mult"):
            return None
    elif any(abs(number) > _LARGEST for number in numbers):
        return None
    if op in ("Pow", "LShift") and not (isinstance(operands[1], int) and 0 <= operands[1] <= _LARGEST_EXPONENT):
        return None
    try:
        return const(OPERATORS[op](*operands))
    except (ArithmeticError, TypeError, ValueError):
        return None


def folded_method(owner: Value, name: str, args: Sequence[Value]) -> Const | list[Value] | None:
    """A method of a constant string, with constant strings for arguments."""
    texts = [each.value for each in (owner, *args) if isinstance(each, Const) and isinstance(each.value, str)]
    if len(texts) <= len(args):
        return None
    match name, texts:
        case "split", [text, *separator] if len(separator) < 2 and all(separator):
            return list(map(const, text.split(separator[0] if separator else None)))
        case "encode", [text] if text.isascii():
            return const(text.encode())
    return None
