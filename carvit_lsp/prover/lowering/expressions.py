"""Expressions, for their value or as a condition."""

import ast
from abc import ABC

from ..builtin_names import standard_name
from ..graph import Label, Operand, Unsupported
from ..laws import STANDARD_NAMES, rewritten
from ..stand_ins import Let, Listed, Real
from ..values import FALSE, NONE, TRUE, Named, const
from .calls import Calls
from .helpers import Use

_LAST_NAMES = frozenset(name.rpartition(".")[2] for name in STANDARD_NAMES)
_DENIED: dict[type, type[ast.cmpop]] = {ast.NotIn: ast.In, ast.IsNot: ast.Is}


class Expressions(Calls, ABC):
    as_written: set[ast.AST]
    """Nodes that stand for code that both versions have."""

    def value(self, node: ast.expr) -> Operand:
        if node in self.given:
            return self.given[node]
        if isinstance(node, ast.Constant):
            return const(node.value)
        with self.at(node):
            form = self.lawful(node)
            if isinstance(form, Let):
                assert isinstance(form.body, ast.expr)
                with self.known({part: self.value(part.written) for part in form.values}):
                    result = self.value(form.body)
            else:
                result = self._value(form)
        if isinstance(result, int) and node in self.module.scopes.scope_of:
            self.sources[result] = node
        elif isinstance(result, int):
            self.sources.setdefault(result, node)
        return result

    def test(self, node: ast.expr, otherwise: Label) -> None:
        with self.at(node):
            match form := node if node in self.given else self.lawful(node):
                case _ if node in self.given:
                    self.do("truth", self.given[node], other=otherwise)
                case Let(body=ast.expr() as body):
                    with self.known({part: self.value(part.written) for part in form.values}):
                        self.test(body, otherwise)
                case ast.UnaryOp(ast.Not(), operand):
                    self.test(operand, false := Label())
                    self.jump(otherwise)
                    self.mark(false)
                case ast.BoolOp(ast.And(), operands):
                    for operand in operands:
                        self.test(operand, otherwise)
                case ast.BoolOp(ast.Or(), [*operands, last]):
                    true = Label()
                    for operand in operands:
                        self.test(operand, false := Label())
                        self.jump(true)
                        self.mark(false)
                    self.test(last, otherwise)
                    self.mark(true)
                case ast.IfExp(condition, body, orelse):
                    false, true = Label(), Label()
                    self.test(condition, false)
                    self.test(body, otherwise)
                    self.jump(true)
                    self.mark(false)
                    self.test(orelse, otherwise)
                    self.mark(true)
                case ast.Compare(ops=[_, _, *_]):
                    self.do("truth", self._chain(form, otherwise), other=otherwise)
                case _:
                    self.do("truth", self.value(form), other=otherwise)

    def lawful(self, node: ast.expr) -> ast.expr:
        """`a not in b` is `not a in b` by Python's own definition."""
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and (plain := _DENIED.get(type(node.ops[0]))):
            positive = ast.Compare(node.left, [plain()], node.comparators)
            if not self.version.differs(node):
                self.as_written.add(positive)
            return ast.UnaryOp(ast.Not(), positive)
        form = None if node in self.as_written else rewritten(self.version, node)
        return form if isinstance(form, ast.expr) else node

    def _value(self, node: ast.expr) -> Operand:
        match node:
            case Real():
                return Named("standard" if "." in node.name else "builtin", node.name)
            case ast.Name() | ast.Attribute() if standard := self._standard(node):
                return Named("standard", standard)
            case ast.Name():
                return self.load(node)
            case ast.Attribute():
                return self.compute("getattr", self.value(node.value), detail=self.mangled(node, node.attr))
            case ast.Call():
                return self.lower_call(node)
            case ast.Subscript():
                return self.compute("getitem", self.value(node.value), self.value(node.slice))
            case ast.Slice():
                return self.compute(
                    "slice", *(self.value(part) if part else NONE for part in (node.lower, node.upper, node.step))
                )
            case ast.BinOp():
                if isinstance(node.op, ast.Mod) and (text := self.formatted(node)) is not None:
                    return text
                return self.compute(
                    "binary", self.value(node.left), self.value(node.right), detail=type(node.op).__name__
                )
            case ast.UnaryOp(ast.Not()):
                return self.truth_of(self.value(node.operand), FALSE, TRUE)
            case ast.UnaryOp():
                return self.compute("unary", self.value(node.operand), detail=type(node.op).__name__)
            case ast.Compare():
                result, end = self.register(), Label()
                self.move(result, self._chain(node, end, result))
                self.mark(end)
                return result
            case ast.BoolOp():
                return self._first_that_decides(node)
            case ast.IfExp():
                result, false, end = self.register(), Label(), Label()
                self.test(node.test, false)
                self.move(result, self.value(node.body))
                self.jump(end)
                self.mark(false)
                self.move(result, self.value(node.orelse))
                self.mark(end)
                return result
            case ast.NamedExpr():
                self.bind(node.target, value := self.value(node.value))
                return value
            case ast.JoinedStr():
                return self.f_string(node)
        return self._made(node)

    def _made(self, node: ast.expr) -> Operand:
        match node:
            case ast.Tuple(parts) if not any(isinstance(part, ast.Starred) for part in parts):
                return self.compute("tuple", *map(self.value, parts))
            case ast.Tuple():
                return self.compute("freeze", self.listed(node.elts))
            case ast.List():
                return self.listed(node.elts)
            case ast.Set():
                return self.set_of(node.elts, is_display=True)
            case ast.Dict():
                return self.dict_of(list(zip(node.keys, node.values, strict=True)), is_display=True)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.comprehension(node)
            case Listed(items=items):
                listed = self.compute("list")
                self.comprehend(items, lambda: self.do("append", listed, self.value(items.elt)))
                return listed
            case ast.GeneratorExp(generators=[first, *_]):
                made = self.function(node)
                with self.at(first.iter):
                    started = self.compute("aiter" if first.is_async else "iter", self.value(first.iter))
                return self.compute("call", made, started, detail=())
            case ast.Lambda():
                return self.function(node, by_position=node in self.by_position)
            case ast.Yield():
                return self.compute("yield", self.value(node.value) if node.value else NONE)
            case ast.YieldFrom() | ast.Await():
                use: Use = "await" if isinstance(node, ast.Await) else "yield from"
                result = self.inlined(node.value, use)
                return self.compute(use, self.value(node.value)) if result is None else result
        raise Unsupported("it has syntax that is newer than Python 3.11", node)

    def _standard(self, node: ast.Name | ast.Attribute) -> str:
        is_candidate = (node.attr if isinstance(node, ast.Attribute) else node.id) in _LAST_NAMES
        is_needed = is_candidate and (
            self.version.differs(node) or standard_name(self.module, node) in self.attempt.builtins
        )
        return self.version.standard(node, STANDARD_NAMES) if is_needed else ""

    def _chain(self, node: ast.Compare, false: Label, result: int | None = None) -> Operand:
        """The last comparison's value. An earlier one that is false is left in `result`."""
        written, left = node.left, self.value(node.left)
        value: Operand | None = None
        for op, comparator in zip(node.ops, node.comparators, strict=True):
            if value is not None:
                if result is not None:
                    self.move(result, value)
                self.do("truth", value, other=false)
            right = self.value(comparator)
            if isinstance(op, (ast.Is, ast.IsNot, ast.In, ast.NotIn)):
                value = self.compute("is" if isinstance(op, (ast.Is, ast.IsNot)) else "in", left, right)
                value = self.truth_of(value, FALSE, TRUE) if type(op) in _DENIED else value
            else:
                value = self.compute("compare", left, right, detail=type(op).__name__)
                self.sources[value] = ast.Compare(written, [op], [comparator])
            left, written = right, comparator
        assert value is not None
        return value

    def _first_that_decides(self, node: ast.BoolOp) -> Operand:
        result, end = self.register(), Label()
        for operand in node.values[:-1]:
            self.move(result, value := self.value(operand))
            # Whether the value of an inner `and` or `or` is tested again depends on the version of Python.
            op = "retest" if _may_be_tested(operand) else "truth"
            with self.at(operand):
                self.do(op, value, other=end if isinstance(node.op, ast.And) else (false := Label()))
            if isinstance(node.op, ast.Or):
                self.jump(end)
                self.mark(false)
        self.move(result, self.value(node.values[-1]))
        self.mark(end)
        return result


def _may_be_tested(node: ast.expr) -> bool:
    return isinstance(node, ast.BoolOp) or (
        isinstance(node, ast.IfExp) and any(map(_may_be_tested, (node.body, node.orelse)))
    )
