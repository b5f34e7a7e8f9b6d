"""The types of an expression. Annotations do not count: nothing enforces them."""

import ast
from collections.abc import Callable, Hashable, Iterable

from ...analysis.module import Module
from ...analysis.names import chain, qualified
from ...analysis.scopes import DEFINITIONS, Binding
from ..builtin_names import builtin_name, is_builtin_exception
from ..outside import Outside
from ..stand_ins import Given
from . import origins
from .no_tuple import has_versatile_tuple, is_no_tuple
from .standard import (
    BOOL,
    DICT,
    EXCEPTION_CLASS,
    FLOAT,
    INT,
    ITERABLE,
    LIST,
    NUMBERS,
    OF_ATTRIBUTES,
    OF_BUILTINS,
    OF_CONSTANTS,
    OF_FUNCTIONS,
    OF_METHODS,
    OF_VARIABLES,
    OTHER,
    SCALARS,
    SET,
    STR,
    TUPLE,
    WHOLE,
    Types,
    is_one_of,
)

Known = Types | None
"""None if the value may be anything."""

_SPLITTERS = ("partition", "rpartition", "rsplit", "split", "splitlines")
_SEARCHES = ("fullmatch", "match", "search")
_DISPLAYS: dict[type, Types] = {
    **{ast.List: LIST, ast.ListComp: LIST, ast.Set: SET, ast.SetComp: SET, ast.Dict: DICT, ast.DictComp: DICT},
    **{ast.Tuple: TUPLE, ast.GeneratorExp: ITERABLE, ast.Lambda: OTHER},
}
_MOST_STEPS = 400
_MOST_BASES = 8


def types_of(module: Module, outside: Outside, node: ast.expr) -> Known:
    try:
        return _Inference(module, outside).of(node)
    except RecursionError:
        return None


class _Inference:
    def __init__(self, module: Module, outside: Outside) -> None:
        self.module = module
        self.outside = outside
        self.assumed: dict[Hashable, Types] = {}
        self.steps = 0

    def of(self, node: ast.expr) -> Known:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            return None
        match node:
            case ast.Constant():
                return OF_CONSTANTS.get(type(node.value), OTHER)
            case Given():
                return self.of(node.written)
            case ast.JoinedStr():
                return STR
            case ast.Name():
                return self.variable(node)
            case ast.Attribute():
                return OF_ATTRIBUTES.get(node.attr) or OF_VARIABLES.get(self.qualified(node) or "")
            case ast.Call():
                return self.call(node)
            case ast.BinOp():
                return self.operation(node.op, node.left, node.right)
            case ast.UnaryOp(op=ast.Not()):
                return BOOL
            case ast.UnaryOp() if (known := self.of(node.operand)) is not None and known <= INT | FLOAT:
                return known
            case ast.Compare() if all(isinstance(op, (ast.Is, ast.IsNot, ast.In, ast.NotIn)) for op in node.ops):
                return BOOL
            case ast.Compare() if all(is_one_of(self.of(side), SCALARS) for side in (node.left, *node.comparators)):
                return BOOL
            case ast.BoolOp():
                return _union(*map(self.of, node.values))
            case ast.IfExp():
                return _union(self.of(node.body), self.of(node.orelse))
            case ast.Subscript() if is_one_of(self.of(node.value), STR):
                return STR
            case ast.Subscript(slice=ast.Slice()) if (whole := self.of(node.value)) in (LIST, TUPLE):
                return whole
            case ast.NamedExpr():
                return self.of(node.value)
            case ast.Subscript(slice=ast.Constant() | ast.UnaryOp()):
                return self.element(node.value)
        return _DISPLAYS.get(type(node))

    def call(self, node: ast.Call) -> Known:
        match self.builtin_name(node.func), node.args, node.keywords:
            case name, _, _ if name in OF_BUILTINS:
                return OF_BUILTINS[name]
            case "round", [number], [] if is_one_of(self.of(number), NUMBERS):
                return INT
            case "abs" | "round", [number, *_], [] if is_one_of(known := self.of(number), INT | FLOAT):
                return _union(known, INT)
            case "min" | "max", [_, _, *_], []:
                return _union(*map(self.of, node.args))
        match node.func, node.args:
            case ast.Attribute(receiver, name), _ if any(name in methods for methods in OF_METHODS.values()):
                if found := OF_METHODS.get(self.of(receiver) or OTHER, {}).get(name):
                    return found
            case ast.Attribute(receiver, "group"), [] | [ast.Constant()] if self.is_match(receiver):
                return OTHER
            case ast.Name() as callee, _:
                if isinstance(definition := origins.sole_binder(self.module, self.outside, callee), DEFINITIONS):
                    return None if definition.decorator_list else self.result(definition)
        return OF_FUNCTIONS.get(self.qualified(node.func) or "")

    def result(self, definition: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Known:
        if isinstance(definition, ast.ClassDef):
            makes_its_own = definition.keywords or "__new__" in self.module.scopes.opened_by[definition].locals
            is_plain = all(self.builtin_name(base) in ("object", "Exception") for base in definition.bases)
            return OTHER if is_plain and not makes_its_own else None
        if (returned := origins.returned(self.module, definition)) is None:
            return OTHER
        return self.settled(definition, lambda: map(self.of, returned))

    def is_match(self, node: ast.expr) -> bool:
        """Whether it is what a search with a regular expression gave."""
        match origins.sole_value(self.module, self.outside, node):
            case ast.Call(ast.Attribute(owner, name)) if name in _SEARCHES:
                pattern = origins.sole_value(self.module, self.outside, owner)
                maker = self.qualified(pattern.func) if isinstance(pattern, ast.Call) else None
                return maker == "re.compile" or self.qualified(owner) == "re"
        return False

    def operation(self, operator: ast.operator, left: ast.expr, right: ast.expr) -> Known:
        first, second = self.of(left), self.of(right)
        if isinstance(operator, ast.Mod) and first and first <= STR:
            return STR
        if isinstance(operator, ast.Add) and first == second and first in (LIST, TUPLE):
            return first
        if isinstance(operator, ast.Mult) and first in (LIST, TUPLE) and is_one_of(second, WHOLE):
            return first
        if first is None or second is None or not first | second <= SCALARS:
            # No tuple can be added to a string or a number. Multiplying, by contrast, repeats one.
            has_scalar = is_one_of(first, SCALARS) or is_one_of(second, SCALARS)
            is_sum = isinstance(operator, (ast.Add, ast.Sub)) and not has_versatile_tuple(self.module)
            return OTHER if has_scalar and is_sum else None
        both = first | second
        if "str" in both:
            return STR if both <= STR or (isinstance(operator, ast.Mult) and STR in (first, second)) else OTHER
        if isinstance(operator, ast.Div) or ("float" in both and not isinstance(operator, ast.Pow)):
            return FLOAT if isinstance(operator, ast.Div) or FLOAT in (first, second) else INT | FLOAT
        if isinstance(operator, (ast.BitAnd, ast.BitOr, ast.BitXor)):
            return both
        return OTHER if isinstance(operator, ast.Pow) else INT

    def variable(self, node: ast.Name) -> Known:
        if not self.module.bindings_of(node) and node.id in ("__name__", "__file__"):
            return STR
        if self.is_exception_class(node):
            return EXCEPTION_CLASS
        bindings = origins.sources(self.module, self.outside, node)
        known = self.settled(frozenset(bindings), lambda: map(self.bound_by, bindings)) if bindings else None
        if known is None and origins.follows_the_flow(self.module, node):
            return OTHER if is_no_tuple(self.module, node, self.is_scalar, self.builtin_name) else None
        return known

    def settled(self, key: Hashable, parts: Callable[[], Iterable[Known]]) -> Known:
        """What any of the parts can be. A part may depend on the whole, so this goes round until nothing is added."""
        if key in self.assumed:
            return self.assumed[key]
        known: Known = frozenset()
        while known is not None and known != self.assumed.get(key):
            self.assumed[key] = known
            known = _union(known, *parts())
        del self.assumed[key]
        return known or None

    def bound_by(self, binding: Binding) -> Known:
        node, parent = binding.node, self.module.parent(binding.node)
        if isinstance(node, ast.ExceptHandler) or (isinstance(node, DEFINITIONS) and not node.decorator_list):
            return OTHER
        match parent:
            case ast.Assign() | ast.AnnAssign() | ast.NamedExpr() if parent.value:
                return self.of(parent.value)
            case ast.AugAssign():
                return self.operation(parent.op, parent.target, parent.value)
            case ast.For() | ast.comprehension():
                return self.element(parent.iter)
            case ast.Tuple() if not any(isinstance(target, ast.Starred) for target in parent.elts):
                return self.unpacked(parent, list[ast.AST](parent.elts).index(node))
            case ast.arguments() if node in (parent.vararg, parent.kwarg):
                return TUPLE if node is parent.vararg else DICT
        return None

    def unpacked(self, targets: ast.Tuple, position: int) -> Known:
        match self.module.parent(targets):
            case ast.Assign(value=ast.Tuple(values)) if len(values) == len(targets.elts):
                is_aligned = not any(isinstance(value, ast.Starred) for value in values)
                return self.of(values[position]) if is_aligned else None
            case ast.Assign(value=value):
                return self.element(value)
            case ast.For(iter=ast.Call() as call) | ast.comprehension(iter=ast.Call() as call):
                if self.builtin_name(call.func) == "enumerate" and call.args:
                    return self.element(call.args[0]) if position else INT
        return None

    def element(self, iterable: ast.expr) -> Known:
        """A list counts only where it is made: in a variable, it may have been changed since."""
        match iterable:
            case ast.Tuple(items) | ast.List(items) if items:
                return _union(*map(self.of, items))
            case ast.Call(ast.Attribute(text, name)) if name in _SPLITTERS and is_one_of(self.of(text), STR):
                return STR
            case ast.Call(callee) if self.builtin_name(callee) == "range":
                return INT
            case ast.Call(callee, [inner]) if self.builtin_name(callee) in ("list", "reversed", "sorted", "tuple"):
                return self.element(inner)
            case ast.Call(callee) if self.qualified(callee) in ("os.listdir", "os.path.splitext", "glob.glob"):
                return OTHER
        return STR if is_one_of(self.of(iterable), STR) else None

    def is_scalar(self, node: ast.expr) -> bool:
        """Asked afresh, so that the answer does not rest on what is only assumed so far."""
        assumed, self.assumed = self.assumed, {}
        known = self.of(node)
        self.assumed = assumed
        return is_one_of(known, SCALARS)

    def builtin_name(self, node: ast.expr) -> str:
        return builtin_name(self.module, self.outside, node)

    def qualified(self, node: ast.expr) -> str | None:
        return qualified(self.module, node) if chain(node)[0] in self.module.scopes.variable_at else None

    def is_exception_class(self, node: ast.expr, depth: int = 0) -> bool:
        if name := self.builtin_name(node):
            return is_builtin_exception(name)
        if not isinstance(node, ast.Name) or not any(
            isinstance(b.node, ast.ClassDef) for b in self.module.bindings_of(node)
        ):
            return False
        made = origins.sole_binder(self.module, self.outside, node)
        if not isinstance(made, ast.ClassDef) or made.decorator_list or made.keywords or depth > _MOST_BASES:
            return False
        return bool(made.bases) and all(self.is_exception_class(base, depth + 1) for base in made.bases)


def _union(*parts: Known) -> Known:
    return None if None in parts else frozenset(kind for part in parts for kind in part or ())
