"""Work on a list, set or dict that nothing else can reach. Its content is compared when it escapes."""

from dataclasses import replace

from .folding import folded_method
from .graph import Instruction
from .outcomes import FAILS, Operation, Outcome
from .scalars import arithmetic, text
from .state import Event, State
from .types import standard
from .values import EMPTY, NONE, Const, Named, Private, Symbol, Term, Value, const, is_term

Args = tuple[Value, ...]

_HAVE_METHODS = {
    standard.STR: str,
    standard.BYTES: bytes,
    standard.LIST: list,
    standard.DICT: dict,
    standard.SET: set,
    standard.TUPLE: tuple,
}


def truth(content: Value) -> Outcome:
    parts = _segments(content)
    return FAILS if not parts else NONE if not all(is_term(part, "spread") for part in parts) else None


def _segments(content: Value) -> Args:
    return (
        content.parts
        if isinstance(content, Term) and content.op in ("items", "tuple")
        else (Term("spread", (content,)),)
    )


def _content(segments: Args) -> Value:
    match segments:
        case (Term("spread", (whole,)),):
            return whole
    return Term("items", segments)


def _add(state: State, made: Private, segments: Args) -> Value:
    state.heap[made] = _content(_segments(state.heap[made]) + segments)
    return NONE


def _held(state: State, value: Value) -> Value | None:
    """The content of a sequence that can be gone through without running code."""
    if isinstance(value, Private):
        return state.heap[value] if value.kind == "list" else None
    if isinstance(value, Term) and value.op == "tuple-of":
        return value.parts[0]
    return value if state.is_a(value, standard.TUPLE) else None


def _frozen(state: State, content: Value) -> Value:
    segments = _segments(content)
    return (
        Term("tuple-of", (content,)) if any(is_term(part, "spread") for part in segments) else Term("tuple", segments)
    )


def _is_private(value: Value, *kinds: str) -> bool:
    return isinstance(value, Private) and value.kind in kinds


def _entries(state: State, value: Value) -> Args | None:
    """Those of a private dict or set whose keys are all constants."""
    parts = _segments(state.heap[value]) if isinstance(value, Private) and value.kind in ("dict", "set") else None
    return (
        parts
        if parts is not None and all(is_term(part, "entry") and isinstance(_key(part), Const) for part in parts)
        else None
    )


def _key(entry: Value) -> Value:
    assert isinstance(entry, Term)
    return entry.parts[0]


def _changed_by(
    state: State, op: str, detail: object, made: Private, args: Args, *, leaves_a_part: bool = False
) -> Event:
    """Hashing and comparing keys runs their code, which cannot reach the container."""

    def finish(later: State, content: Symbol) -> Value:
        later.heap[made] = content
        return NONE

    return Event(op, (made.kind, str(detail)), (state.heap[made], *args), finish, leaves_a_part)


def _append(state: State, instruction: Instruction, args: Args) -> Outcome:
    return _add(state, args[0], args[1:]) if isinstance(args[0], Private) else None


def _extend(state: State, instruction: Instruction, args: Args) -> Outcome:
    made, items = args
    if not isinstance(made, Private):
        return None
    if (content := _held(state, items)) is not None:
        return _add(state, made, _segments(content))
    return Event(
        "drain", None, (items,), lambda later, drained: _add(later, made, _segments(drained)), leaves_a_part=True
    )


def _insert(state: State, instruction: Instruction, args: Args) -> Outcome:
    """For a set too, which has no value after the key."""
    made, key, *_ = args
    if not isinstance(made, Private):
        return None
    if isinstance(key, Const) and _entries(state, made) is not None:
        return _add(state, made, (Term("entry", args[1:]),))
    return _changed_by(state, "insert", instruction.detail, made, args[1:])


def _update(state: State, instruction: Instruction, args: Args) -> Outcome:
    """With `merge`, for keywords, a key may not repeat."""
    made, more, *_ = args
    if not isinstance(made, Private):
        return None
    own, added = (
        _entries(state, made),
        _entries(state, more) if _is_private(more, "dict") and made.kind == "dict" else None,
    )
    if own is not None and added is not None:
        keys = [key.value for key in map(_key, own + added) if isinstance(key, Const)]
        if instruction.op != "merge" or len(set(keys)) == len(keys):
            return _add(state, made, added)
    op = "merge" if instruction.op == "merge" else "update"
    return _changed_by(state, op, None, made, args[1:], leaves_a_part=True)


def _set_item(state: State, instruction: Instruction, args: Args) -> Outcome:
    return _insert(state, instruction, args) if _is_private(args[0], "dict") else None


def _constant_set(state: State, instruction: Instruction, args: Args) -> Outcome:
    return state.made("set", Term("frozenset", args)) if all(isinstance(each, Const) for each in args) else None


def _attribute(state: State, instruction: Instruction, args: Args) -> Outcome:
    kind, name = _HAVE_METHODS.get(state.types_of(args[0]) or standard.OTHER), str(instruction.detail)
    return Term("method", (args[0], const(name))) if kind and name[0] != "_" and hasattr(kind, name) else None


def _call(state: State, instruction: Instruction, args: Args) -> Outcome:
    match args[0]:
        case Named("builtin", "len") if len(args) == 2 and not instruction.detail:
            if (content := _held(state, args[1])) and not any(is_term(part, "spread") for part in _segments(content)):
                return const(len(_segments(content)))
        case Term("method", (held, Const(str(name)))) if not instruction.detail:
            owner, given = state.resolved(held), args[1:]
            if isinstance(owner, Private) and len(given) == 1:
                if work := _METHODS.get((owner.kind, name)):
                    return work(state, replace(instruction, detail=None), (owner, *given))
            match folded_method(owner, name, given):
                case list(items):
                    return state.made("list", Term("items", tuple(items)))
                case Const() as result:
                    return result
            if owner == held and name == "join" and len(given) == 1 and state.is_a(owner, standard.STR):
                return _joined(state, owner, given[0])
    return None


def _joined(state: State, separator: Value, items: Value) -> Outcome:
    parts = list(map(state.resolved, _segments(content))) if (content := _held(state, items)) is not None else None
    if parts is None or not all(state.is_a(part, standard.STR) for part in parts):
        return None
    return text(state, tuple(each for part in parts for each in (separator, part))[1:])


def _call_with_stars(state: State, instruction: Instruction, args: Args) -> Outcome:
    callee, positional, named = args
    content, keywords = _held(state, positional), _entries(state, named)
    if (
        content is None
        or keywords is None
        or not isinstance(given := _frozen(state, content), Term)
        or given.op != "tuple"
    ):
        return None
    names = tuple(key.value for key in map(_key, keywords) if isinstance(key, Const))
    values = (entry.parts[1] for entry in keywords if isinstance(entry, Term))
    return Event("call", names, (callee, *given.parts, *values))


def _contains(state: State, instruction: Instruction, args: Args) -> Outcome:
    item, container = args
    if isinstance(container, Private) and container.kind == "list":
        return Event("in", None, (item, _frozen(state, state.heap[container])))
    return None


def _concatenated(state: State, instruction: Instruction, args: Args) -> Outcome:
    """`+` and `+=` of private lists, and of tuples."""
    left, right = args
    first, second = _held(state, left), _held(state, right)
    if instruction.detail != "Add" or first is None or second is None:
        return arithmetic(state, instruction, args)
    if isinstance(left, Private) and instruction.op == "in-place":
        _add(state, left, _segments(second))
        return left
    if isinstance(left, Private) != isinstance(right, Private):
        return None
    both = _content(_segments(first) + _segments(second))
    return state.made("list", both) if isinstance(left, Private) else _frozen(state, both)


def _freeze(state: State, instruction: Instruction, args: Args) -> Outcome:
    return _frozen(state, state.heap[args[0]]) if isinstance(args[0], Private) else None


_METHODS: dict[tuple[str, str], Operation] = {
    ("list", "append"): _append,
    ("list", "extend"): _extend,
    ("set", "add"): _insert,
}

OPERATIONS: dict[str, Operation] = {
    "list": lambda state, instruction, args: state.made("list", EMPTY),
    "dict": lambda state, instruction, args: state.made("dict", EMPTY),
    "set": lambda state, instruction, args: state.made("set", EMPTY),
    "constant-set": _constant_set,
    "adopt": lambda state, instruction, args: state.made("list", args[0]),
    "append": _append,
    "extend": _extend,
    "freeze": _freeze,
    "insert": _insert,
    "add": _insert,
    "setitem": _set_item,
    "update": _update,
    "merge": _update,
    "add-all": _update,
    "getattr": _attribute,
    "call": _call,
    "call*": _call_with_stars,
    "in": _contains,
    "binary": _concatenated,
    "in-place": _concatenated,
}
