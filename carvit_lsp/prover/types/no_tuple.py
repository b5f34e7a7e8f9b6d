"""Whether the code that has run before a read of a local variable shows that its value is no tuple.

That is a test such as `isinstance(x, str)`, or a use that raises for a tuple, such as `"a" + x`. It must lie on every
path to the read, with no assignment between. An `assert` shows nothing, since `python -O` skips it.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...analysis.module import Module, once_per_module
from ...analysis.names import last_name, qualified
from ...analysis.scopes import Binding

_OTHER_CLASSES = frozenset("bool bytearray bytes complex dict float frozenset int list set str type".split())
"""No class can derive from one of these and from `tuple`."""
_TEXT_METHODS = frozenset(
    "casefold endswith isalnum isalpha isdigit islower isspace isupper lower lstrip rstrip splitlines startswith strip "
    "upper".split()
)
_METHODS_GIVEN_TEXT = frozenset("decode encode find partition replace rfind rpartition rsplit split".split())
_REFUSED_AT = {
    **dict.fromkeys("chr float hex int open ord range".split(), 0),
    **dict.fromkeys("delattr getattr hasattr setattr".split(), 1),
    **{f"os.path.{name}": 0 for name in "abspath basename dirname join normpath realpath split splitext".split()},
    **{f"re.{name}": 1 for name in "findall fullmatch match search split".split()},
}
"""The position of the argument that cannot be a tuple."""
_ARITHMETIC = frozenset(
    f"__{name}__" for name in "add radd sub rsub lt le gt ge eq int float index fspath getattr getattribute".split()
)


def is_no_tuple(
    module: Module, read: ast.Name, is_scalar: Callable[[ast.expr], bool], builtin_name: Callable[[ast.expr], str]
) -> bool:
    """Only the function's own statements may assign the variable."""
    if has_versatile_tuple(module):
        return False
    signs, bindings = _Signs(module, read.id, is_scalar, builtin_name), module.bindings_of(read)
    function = module.variable(read)[0].node
    for node in module.ancestry(read):
        parent = module.parent(node)
        if node is function or parent is None:
            break
        if start := next(signs.before(node, parent), None):
            return not any(_may_come_between(module, binding, start, read) for binding in bindings)
    return False


@once_per_module
def has_versatile_tuple(module: Module) -> bool:
    """Whether the module gives a subclass of `tuple` a method of strings or numbers."""
    wanted = _ARITHMETIC | _TEXT_METHODS | _METHODS_GIVEN_TEXT
    classes = module.nodes(ast.ClassDef)
    tuples = {"tuple", "Tuple", "namedtuple", "NamedTuple"}
    tuples |= {ast.unparse(s.targets[0]) for s in module.nodes(ast.Assign) if last_name(module, s.value) in tuples}
    for node in sorted(classes, key=lambda node: node.lineno):
        if any(last_name(module, base) in tuples for base in node.bases):
            tuples.add(node.name)
            if not wanted.isdisjoint(module.scopes.opened_by[node].locals):
                return True
    return False


def always_leaves(block: list[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Return() | ast.Raise() | ast.Continue() | ast.Break()]:
            return True
        case [ast.If() as last]:
            return always_leaves(last.body) and always_leaves(last.orelse)
    return False


def _may_come_between(module: Module, binding: Binding, start: ast.AST, read: ast.Name) -> bool:
    loops = (a for a in module.ancestry(read) if isinstance(a, (ast.For, ast.AsyncFor, ast.While)))
    later = (loop for loop in loops if not module.is_within(start, loop) or start is getattr(loop, "iter", None))
    if any(module.is_within(binding.node, loop) for loop in later):
        return True
    statement = module.statement(read)
    if module.parent(binding.node) is statement and isinstance(statement, (ast.Assign, ast.AugAssign)):
        return not module.is_within(read, statement.value)
    return module.start(start) <= module.start(binding.node) < module.start(read)


@dataclass(frozen=True)
class _Signs:
    module: Module
    name: str
    is_scalar: Callable[[ast.expr], bool]
    builtin_name: Callable[[ast.expr], str]

    def before(self, node: ast.AST, parent: ast.AST) -> Iterator[ast.AST]:
        """The parts of `parent` that show it by the time `node` runs, the nearest first."""
        if isinstance(node, ast.stmt):
            block = self.module.block(node)
            yield from filter(self.once_done, reversed(block[: block.index(node)]))
        match parent:
            case ast.If() if node is not parent.test and self.if_it_is(parent.test, node in parent.body):
                yield parent.test
            case ast.IfExp() if node is not parent.test and self.if_it_is(parent.test, node is parent.body):
                yield parent.test
            case ast.While() if node in parent.body and self.if_it_is(parent.test, True):
                yield parent.test
            case ast.BoolOp():
                earlier = parent.values[: list[ast.AST](parent.values).index(node)]
                yield from (test for test in earlier if self.if_it_is(test, isinstance(parent.op, ast.And)))
            case ast.For() if node is not parent.iter and self.raises(parent.iter):
                yield parent.iter

    def once_done(self, statement: ast.stmt) -> bool:
        """Whether the code after the statement is reached only without a tuple."""
        match statement:
            case ast.Expr(value) | ast.Assign(value=value) | ast.AugAssign(value=value):
                return self.raises(value)
            case ast.If(test, body, orelse):
                return all(
                    always_leaves(block) or self.if_it_is(test, outcome) or any(map(self.once_done, block))
                    for block, outcome in ((body, True), (orelse, False))
                )
            case ast.Try() if all(always_leaves(handler.body) for handler in statement.handlers):
                return any(map(self.once_done, statement.body))
        return False

    def if_it_is(self, test: ast.expr, outcome: bool) -> bool:
        """Whether the test cannot have that outcome for a tuple."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self.if_it_is(operand, not outcome)
            case ast.BoolOp(operator, values):
                ran_all = isinstance(operator, ast.And) == outcome
                if (any if ran_all else all)(self.if_it_is(value, outcome) for value in values):
                    return True
            case ast.Call(callee, [value, classes]) if self.is_it(value) and self.builtin_name(callee) == "isinstance":
                names = set(map(self.builtin_name, classes.elts if isinstance(classes, ast.Tuple) else [classes]))
                return names <= _OTHER_CLASSES if outcome else "tuple" in names
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as equality], [right]) if self.is_it(left):
                return isinstance(equality, ast.Eq) == outcome and self.is_scalar(right)
            case ast.Compare(left, [ast.In() | ast.NotIn() as search], [ast.Tuple(items) | ast.List(items)]):
                return self.is_it(left) and isinstance(search, ast.In) == outcome and all(map(self.is_scalar, items))
        return self.raises(test)

    def raises(self, node: ast.AST) -> bool:
        """Whether evaluating it is certain to raise for a tuple."""
        match node:
            case ast.BoolOp(values=[first, *_]) | ast.IfExp(test=first):
                return self.raises(first)
            case ast.BinOp(left, ast.Add() | ast.Sub(), right) if self.meets_a_scalar(left, right):
                return True
            case ast.Compare(left, [operator, *_], [right, *_]):
                is_ordering = isinstance(operator, (ast.Lt, ast.LtE, ast.Gt, ast.GtE))
                return (is_ordering and self.meets_a_scalar(left, right)) or self.raises(left) or self.raises(right)
            case ast.Call() if self.is_refused_by(node):
                return True
        is_eager = isinstance(node, (ast.Call, ast.keyword, ast.BinOp, ast.UnaryOp, ast.Attribute, ast.Subscript))
        return (is_eager or isinstance(node, (ast.Tuple, ast.List))) and any(
            map(self.raises, ast.iter_child_nodes(node))
        )

    def is_refused_by(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Attribute) and self.is_it(call.func.value):
            is_given_text = bool(call.args) and isinstance(getattr(call.args[0], "value", None), str)
            return call.func.attr in _TEXT_METHODS or (is_given_text and call.func.attr in _METHODS_GIVEN_TEXT)
        if not any(map(self.is_it, call.args)) or any(isinstance(argument, ast.Starred) for argument in call.args):
            return False
        position = _REFUSED_AT.get(self.builtin_name(call.func) or qualified(self.module, call.func) or "")
        return position is not None and any(map(self.is_it, call.args[position : position + 1]))

    def meets_a_scalar(self, left: ast.expr, right: ast.expr) -> bool:
        return (self.is_it(left) and self.is_scalar(right)) or (self.is_it(right) and self.is_scalar(left))

    def is_it(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == self.name
