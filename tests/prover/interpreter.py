"""Runs a graph on real objects. It is the meaning that the walk takes each instruction to have."""

import ast
import builtins
import contextlib
import ctypes
import inspect
import operator
import pkgutil
import sys
import types
from collections.abc import Mapping, Sequence

from carvit_lsp.prover.folding import OPERATORS
from carvit_lsp.prover.lowering import lower, parameters
from carvit_lsp.prover.values import UNBOUND, Const, Named

FAILS = object()
IN_PLACE = {name: getattr(operator, f"i{op.__name__.strip('_')}", None) for name, op in OPERATORS.items()}


def handle(exception):
    """Makes it the exception that is being handled, as an `except` clause does."""
    ctypes.pythonapi.PyErr_SetHandledException(ctypes.py_object(exception))


def function_of(code, names, cells=(), defaults=()):
    """A Python function that runs the graph of the definition."""
    node, version = code.node, code.version
    graph = lower(version, node, version.module.scopes.opened_by[node])
    is_resumed = code.nature[0] or isinstance(node, ast.AsyncFunctionDef)

    def function(*args):
        if not isinstance(node, (ast.GeneratorExp, ast.ClassDef)):
            missing = len(parameters(node)) - len(args)
            if not 0 <= missing <= len(defaults):
                raise TypeError
            args += defaults[len(defaults) - missing :]
        frame = Frame(names, args[0] if isinstance(node, ast.ClassDef) else None)
        frame.registers |= zip(graph.parameters, args, strict=False)
        frame.registers |= {graph.free[v]: cell for v, cell in zip(code.free, cells, strict=True) if v in graph.free}
        running = frame.run(graph, is_resumed)
        if is_resumed:
            return running
        try:
            next(running)
        except StopIteration as stop:
            op, value = stop.value
        return value if op == "return" else _raise_as_it_is(value)

    return function


def _raise_as_it_is(exception):
    context = exception.__context__
    try:
        raise exception
    finally:
        exception.__context__ = context


class Frame:
    def __init__(self, names, own_names):
        self.names, self.own_names, self.registers, self.tested = names, own_names, {}, None

    def value(self, operand):
        if isinstance(operand, int):
            return self.registers.get(operand, UNBOUND)
        if isinstance(operand, Const):
            return operand if operand == UNBOUND else operand.value
        if not isinstance(operand, Named):
            return tuple(map(self.value, operand.parts))
        if operand.kind == "standard":
            return pkgutil.resolve_name(operand.name)
        return self.names[operand.name] if operand.kind == "global" else getattr(builtins, operand.name)

    @types.coroutine
    def run(self, graph, is_resumed):
        place = 0
        while True:
            each, place = graph.instructions[place], place + 1
            op, args = each.op, [self.value(arg) for arg in each.args]
            handle(None if each.handling is None else self.registers[each.handling])
            if op in ("return", "escape"):
                if is_resumed:
                    return args[0] if op == "return" else _raise_as_it_is(args[0])
                return op, args[0]
            try:
                if op == "yield":
                    result = yield args[0]
                elif op in ("yield from", "await", "anext"):
                    result = yield from (args[0] if op == "yield from" else _awaitable(op, args[0]))
                else:
                    result = self.do(op, each.detail, *args)
            except BaseException as error:
                if not (op == "anext" and isinstance(error, StopAsyncIteration)):
                    self.registers[each.handler.exception], place = error, each.handler.label.index
                    continue
                result = FAILS
            if result is FAILS:
                place = each.other.index
            elif each.target is not None:
                self.registers[each.target] = result

    def do(self, op, detail, *args):
        tested, self.tested = self.tested, self.tested if op in ("move", "jump") else None
        match op:
            case "truth" | "retest" | "swallows":
                is_known = (
                    op == "retest" and tested and tested[0] is args[0] and not (3, 12) <= sys.version_info < (3, 14)
                )
                self.tested = tested if is_known else (args[0], bool(args[0]))
                return None if self.tested[1] else FAILS
            case "load":
                spaces = [self.own_names] * (detail[0] == "class") + [self.names, vars(builtins)]
                return _read(next((space[detail[1]] for space in spaces if detail[1] in space), UNBOUND))
            case "store":
                return operator.setitem(self.own_names if detail[0] == "class" else self.names, detail[1], args[0])
            case "function":
                return function_of(detail, self.names, args[1:], args[0])
            case "call" if args[0] is builtins.__build_class__:
                args[1](body := {"__module__": "m"})
                return type(args[2], args[3:], body)
            case "call":
                split = len(args) - len(detail)
                return args[0](*args[1:split], **dict(zip(detail, args[split:], strict=True)))
        return WITH_DETAIL[op](detail, *args) if op in WITH_DETAIL else PLAIN[op](*args)


def _awaitable(op, value):
    value = type(value).__anext__(value) if op == "anext" else value
    if inspect.iscoroutine(value) or inspect.isgenerator(value):
        return value
    if not hasattr(type(value), "__await__"):
        raise TypeError
    return type(value).__await__(value)


def _read(value):
    if value is UNBOUND:
        raise UnboundLocalError
    return value


def _raise(*args):
    if len(args) == 2:
        raise args[0] from args[1]
    if args:
        raise args[0]
    raise


def _stop_iteration(error):
    handle(error)
    raise RuntimeError("generator raised StopIteration") from error


def _unpack(shape, items):
    size, star = shape
    names = ", ".join(f"{'*' * (number == star)}v{number}" for number in range(size))
    exec(f"{names}, = items", scope := {"items": items})
    return [scope[f"v{number}"] for number in range(size)]


def _enter(is_async, manager):
    enter, leave = (getattr(type(manager), f"__{'a' * is_async}{name}__", None) for name in ("enter", "exit"))
    if not (enter and leave):
        raise TypeError
    return enter(manager), lambda *args: leave(manager, *args)


def _exit(entered, error):
    return entered[1](*((None, None, None) if error is None else (type(error), error, error.__traceback__)))


def _merge(keywords, more, callee):
    return keywords.update(dict(**keywords, **more))


def _match_class(shape, subject, kind):
    found = []
    for name in shape[1] if isinstance(subject, kind) else ():
        found.append(getattr(subject, name))
    return found if isinstance(subject, kind) else FAILS


def _split(rest, kind):
    if isinstance(rest, BaseExceptionGroup):
        parts = rest.split(kind)
    else:
        parts = (BaseExceptionGroup("", [rest]), None) if isinstance(rest, kind) else (None, rest)
    return FAILS if parts[0] is None else parts


def _regroup(original, raised, rest):
    left = [*raised, *[rest] * (rest is not None)]
    return FAILS if not left else left[0] if len(left) == 1 else BaseExceptionGroup("", left)


def _next(iterator):
    with contextlib.suppress(StopIteration):
        return next(iterator)
    return FAILS


def _nothing(*args):
    return None


PLAIN = {
    **dict.fromkeys(("loop", "scope", "assign", "hold", "text-statement"), _nothing),
    **dict.fromkeys(("move", "adopt"), lambda value: value),
    **dict.fromkeys(("raise", "raise-again"), _raise),
    **dict.fromkeys(("cell-get", "content"), lambda cell: cell[0]),
    **{"jump": lambda: FAILS, "read": _read, "reraise": _raise_as_it_is, "stop-iteration": _stop_iteration},
    **{"cell": lambda: [UNBOUND], "cell-set": lambda cell, value: operator.setitem(cell, 0, value)},
    **{"list": list, "dict": dict, "set": set, "freeze": tuple, "slice": slice, "tuple": lambda *items: items},
    **{"append": list.append, "extend": list.extend, "add": set.add, "add-all": set.update, "merge": _merge},
    **{
        "insert": operator.setitem,
        "update": lambda made, more: made.update(more if isinstance(more, dict) else {**more}),
    },
    **{"constant-set": lambda *items: set(frozenset(items)), "text": lambda *parts: "".join(parts)},
    **{"getitem": operator.getitem, "setitem": operator.setitem, "delitem": operator.delitem},
    **{"is": operator.is_, "in": lambda item, container: item in container, "sum": operator.add},
    **{"iter": iter, "aiter": aiter, "next": _next, "length": len, "format": format, "exit": _exit},
    **{"call*": lambda callee, given, named: callee(*given, **named), "split": _split, "regroup": _regroup},
    "matches": lambda error, *kinds: None if isinstance(error, kinds) else FAILS,
    "match-keys": lambda subject, keys: [subject[key] for key in keys] if set(keys) <= subject.keys() else FAILS,
    "match-rest": lambda subject, keys: {key: value for key, value in subject.items() if key not in keys},
}
WITH_DETAIL = {
    **dict.fromkeys(("binary", "unary", "compare"), lambda name, *args: OPERATORS[name](*args)),
    "in-place": lambda name, *args: IN_PLACE[name](*args),
    "getattr": lambda name, owner: getattr(owner, name),
    "setattr": lambda name, owner, value: setattr(owner, name, value),
    "delattr": lambda name, owner: delattr(owner, name),
    "convert": lambda kind, value: {"s": str, "r": repr, "a": ascii}[kind](value),
    "percent": lambda parts, value: f"%{''.join(parts)}" % (value,),
    "pick": lambda number, values: values[number],
    "is-a": lambda kind, value: (
        None if isinstance(value, Mapping if kind == "mapping" else Sequence) and not isinstance(value, str) else FAILS
    ),
    **{"unpack": _unpack, "enter": _enter, "match-class": _match_class},
}
