"""Calls. Those of a builtin whose work is known are written as that work."""

import ast
from abc import ABC
from itertools import groupby

from ...analysis.scopes import FUNCTIONS
from ..builtin_names import standard_name
from ..graph import Label, Operand
from ..laws.conditions import A_KEY
from ..types.standard import LIST, is_one_of
from ..values import FALSE, NONE, TRUE, const
from .helpers import Helpers

_CONVERSIONS = {"str": "s", "repr": "r", "ascii": "a"}
_CALL_THEIR_KEY = ("max", "min", "sorted", "heapq.nlargest", "heapq.nsmallest", "itertools.groupby")
_CALL_THEIR_FIRST = ("filter", "map", "functools.reduce", "itertools.dropwhile", "itertools.takewhile")
_LONGEST_DISPLAY = 15
"""Python builds a longer set or dict piece by piece, in a way that depends on its version."""


class Calls(Helpers, ABC):
    by_position: set[ast.AST]
    """Lambdas whose only caller gives no keyword."""

    def lower_call(self, node: ast.Call) -> Operand:
        for lower in (self.formatted, self.extends_a_list, self._zero_argument_super, self._builtin):
            if (known := lower(node)) is not None:
                return known
        if (known := self.inlined(node, "call")) is not None:
            return known
        self._note_lambdas(node)
        return self.call(self.value(node.func), node.args, node.keywords)

    def set_of(self, items: list[ast.expr], *, is_display: bool) -> Operand:
        values = [item.value for item in items if isinstance(item, ast.Constant)]
        is_constant = len(items) > 2 and not any(
            isinstance(part, (ast.Name, ast.Starred)) for item in items for part in ast.walk(item)
        )
        if (
            is_display
            and is_constant
            and not (len(values) == len(items) and all(isinstance(v, (str, bytes)) for v in values))
        ):
            # Python makes it from a frozenset, which can change the order of its numbers.
            return self.compute("constant-set", *map(self.value, items))
        made, is_long, is_spread = self.compute("set"), is_display and len(items) > _LONGEST_DISPLAY, False
        ready: list[tuple[Operand, ...]] = []
        for item in items:
            if isinstance(item, ast.Starred):
                self._flush("add", made, ready, is_long)
                self.do("add-all", made, self.value(item.value))
                is_spread = True
            else:
                ready.append((self.value(item),))
                if is_spread:
                    self._flush("add", made, ready, is_long)
        self._flush("add", made, ready, is_long)
        return made

    def dict_of(self, pairs: list[tuple[ast.expr | None, ast.expr]], *, is_display: bool) -> Operand:
        made, is_long = self.compute("dict"), is_display and len(pairs) > _LONGEST_DISPLAY
        for number, (is_spread, group) in enumerate(groupby(pairs, lambda pair: pair[0] is None)):
            part = made if is_spread or not number else self.compute("dict")
            ready: list[tuple[Operand, ...]] = []
            for key, value in group:
                if key is None:
                    self.do("update", made, self.value(value))
                else:
                    ready.append((self.value(key), self.value(value)))
            self._flush("insert", part, ready, is_long)
            if part is not made:
                self.do("update", made, part)
        return made

    def _flush(self, op: str, made: Operand, ready: list[tuple[Operand, ...]], is_long: bool) -> None:
        for parts in ready:
            self.do(op, made, *parts, detail="in a long display" if is_long else None)
        ready.clear()

    def _builtin(self, node: ast.Call) -> Operand | None:
        if any(isinstance(argument, ast.Starred) for argument in node.args) or not all(k.arg for k in node.keywords):
            return None
        name = self.version.builtin(node.func)
        match name, node.args, node.keywords:
            case "list" | "tuple", [] | [_], []:
                made = self.listed([ast.Starred(items, ast.Load()) for items in node.args])
                return made if name == "list" else self.compute("freeze", made)
            case "set", [] | [_], []:
                return self._set(node.args[0] if node.args else ast.Tuple([], ast.Load()))
            case "dict", [], keywords:
                return self.dict_of([(ast.Constant(k.arg), k.value) for k in keywords], is_display=False)
            case "dict", [items], []:
                return self._dict(items)
            case "sorted", [items], keywords:
                self._note_lambdas(node)
                is_early = self.is_fusable(items) and all(
                    isinstance(k.value, (ast.Constant, ast.Lambda)) for k in keywords
                )
                given = [self.listed([ast.Starred(items, ast.Load())]) if is_early else self.value(items)]
                return self.compute("adopt", self.call(self.value(node.func), [], keywords, given))
            case "any" | "all", [items], []:
                return self.search(items, wanted=name == "any")
            case "sum", [items], []:
                return self.total(items, 0)
            case "sum", [items, ast.Constant(int(start))], [] if not isinstance(start, bool):
                return self.total(items, start)
            case "bool", [value], []:
                return self.truth_of(self.value(value), TRUE, FALSE)
            case "str" | "repr" | "ascii", [value], []:
                return self.compute("convert", self.value(value), detail=_CONVERSIONS[name])
            case "str" | "int" | "float" | "bool" | "bytes", [], []:
                return const({"str": "", "int": 0, "float": 0.0, "bool": False, "bytes": b""}[name])
            case "int" | "float" | "bytes", [ast.Constant(value)], [] if type(value).__name__ == name:
                return const(value)
            case "format", [value] | [value, ast.Constant(str())], []:
                return self.compute(
                    "format", self.value(value), self.value(node.args[1]) if node.args[1:] else const("")
                )
            case "getattr", [owner, ast.Constant(str(attribute))], []:
                return self.compute("getattr", self.value(owner), detail=attribute)
            case "setattr", [owner, ast.Constant(str(attribute)), value], []:
                self.do("setattr", self.value(owner), self.value(value), detail=attribute)
                return NONE
            case "delattr", [owner, ast.Constant(str(attribute))], []:
                self.do("delattr", self.value(owner), detail=attribute)
                return NONE
        return None

    def truth_of(self, value: Operand, if_true: Operand, if_false: Operand) -> Operand:
        result, false, end = self.register(), Label(), Label()
        self.do("truth", value, other=false)
        self.move(result, if_true)
        self.jump(end)
        self.mark(false)
        self.move(result, if_false)
        self.mark(end)
        return result

    def _set(self, items: ast.expr) -> Operand:
        if isinstance(items, (ast.List, ast.Tuple)) and not any(isinstance(each, ast.Starred) for each in items.elts):
            return self.set_of(items.elts, is_display=False)
        made = self.compute("set")
        if self.is_fusable(items):
            self.each(items, lambda item: self.do("add", made, item))
        elif isinstance(items, ast.ListComp) and self._hashes_silently(items, items.elt):
            self.comprehend(items, lambda: self.do("add", made, self.value(items.elt)))
        else:
            self.do("add-all", made, self.value(items))
        return made

    def _dict(self, items: ast.expr) -> Operand | None:
        match items:
            case ast.List(pairs) | ast.Tuple(pairs) if all(map(_is_a_pair, pairs)):
                return self.dict_of(
                    [(pair.elts[0], pair.elts[1]) for pair in pairs if isinstance(pair, (ast.Tuple, ast.List))],
                    is_display=False,
                )
            case ast.GeneratorExp(ast.Tuple() as pair) if _is_a_pair(pair) and self.is_fusable(items):
                made = self.compute("dict")
                self.each(
                    items, lambda item: self.do("insert", made, *(self.compute("pick", item, detail=n) for n in (0, 1)))
                )
                return made
            case ast.ListComp(ast.Tuple([key, value]) as pair) if _is_a_pair(pair) and self._hashes_silently(
                items, key
            ):
                made = self.compute("dict")
                self.comprehend(items, lambda: self.do("insert", made, self.value(key), self.value(value)))
                return made
        return None

    def _hashes_silently(self, items: ast.ListComp, key: ast.expr) -> bool:
        """Then it makes no difference whether each key is hashed at once, or after all are made."""
        is_needed = self.attempt.uses_laws and self.version.differs(items)
        return is_needed and self.version.is_of(
            key, A_KEY.types, "may have its own `__hash__`, which would run sooner."
        )

    def _zero_argument_super(self, node: ast.Call) -> Operand | None:
        """It finds its class and its object in the frame."""
        if node.args or node.keywords or getattr(node.func, "id", getattr(node.func, "name", "")) != "super":
            return None
        scope = self.module.scopes.scope_of[self.node]
        first = [*scope.node.args.posonlyargs, *scope.node.args.args][:1] if isinstance(scope.node, FUNCTIONS) else []
        variables = [(scope, scope.mangled(parameter.arg)) for parameter in first]
        given = [
            self.compute("cell-get", self.cell(v)) if self.captured.get(v) else self.register_of(v) for v in variables
        ]
        return self.compute("super", self.value(node.func), *given, detail=type(scope.node).__name__)

    def _note_lambdas(self, node: ast.Call) -> None:
        keys = [keyword.value for keyword in node.keywords if keyword.arg == "key"]
        if self.attempt.is_strict or not any(isinstance(each, ast.Lambda) for each in (*keys, *node.args[:1])):
            return
        name = self.version.builtin(node.func) or standard_name(self.module, node.func)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "sort":
            name = "sorted" if is_one_of(self.version.types(node.func.value), LIST) else name
        self.by_position.update(keys if name in _CALL_THEIR_KEY else node.args[:1] if name in _CALL_THEIR_FIRST else ())


def _is_a_pair(node: ast.expr) -> bool:
    elements = node.elts if isinstance(node, (ast.Tuple, ast.List)) else []
    return len(elements) == 2 and not any(isinstance(element, ast.Starred) for element in elements)
