"""What a value is certain to be, as far as its own module shows. Annotations do not count: nothing enforces them."""

import ast
from typing import Literal

from ...analysis.module import Module
from ...analysis.names import qualified
from ...analysis.scopes import DEFINITIONS, Binding, Scope
from ..facts import Facts
from .builtin import is_builtin, star_line

Kind = Literal["str", "int", "bool", "float", "other"]
"""The first four are exactly those types. `other` is anything that is not a tuple."""

Known = frozenset[Kind] | None

STR: frozenset[Kind] = frozenset({"str"})
INT: frozenset[Kind] = frozenset({"int"})
BOOL: frozenset[Kind] = frozenset({"bool"})
FLOAT: frozenset[Kind] = frozenset({"float"})
OTHER: frozenset[Kind] = frozenset({"other"})
NUMBERS = INT | BOOL | FLOAT
SCALARS = NUMBERS | STR

_CONSTANTS: dict[type, Known] = {str: STR, int: INT, bool: BOOL, float: FLOAT}
_BUILTINS = {
    **dict.fromkeys("ascii bin chr format hex oct repr str".split(), STR),
    **dict.fromkeys("hash id int len ord".split(), INT),
    **dict.fromkeys("all any bool callable hasattr isinstance issubclass".split(), BOOL),
    **dict.fromkeys("bytearray bytes dict dir frozenset list range set sorted type".split(), OTHER),
    "float": FLOAT,
}
_FUNCTIONS = {
    **dict.fromkeys("time.monotonic time.perf_counter time.process_time time.time".split(), FLOAT),
    **dict.fromkeys("json.dumps os.getcwd pprint.pformat time.strftime traceback.format_exc".split(), STR),
    **{f"os.path.{name}": OTHER for name in "abspath basename dirname join normpath realpath relpath".split()},
    "os.getpid": INT,
    "re.escape": OTHER,
}
_STR_METHODS = {
    **dict.fromkeys("capitalize center expandtabs format join ljust lower lstrip removeprefix".split(), STR),
    **dict.fromkeys("removesuffix replace rjust rstrip strip title translate upper zfill".split(), STR),
    **dict.fromkeys("count find index rfind rindex".split(), INT),
    **dict.fromkeys("endswith isalnum isalpha isdigit islower isspace isupper startswith".split(), BOOL),
    **dict.fromkeys("encode split splitlines".split(), OTHER),
}
_ATTRIBUTES = {"__name__": STR, "__qualname__": STR, "__class__": OTHER, "__module__": OTHER}
_CONTAINERS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_MOST_STEPS = 400


def kinds_of(module: Module, facts: Facts, node: ast.expr) -> Known:
    """None if the value may be anything."""
    return _Inference(module, facts).of(node)


def is_one_of(known: Known, kinds: frozenset[Kind]) -> bool:
    return known is not None and known <= kinds


class _Inference:
    def __init__(self, module: Module, facts: Facts) -> None:
        self.module = module
        self.facts = facts
        self.assumed: dict[tuple[Scope, str], frozenset[Kind]] = {}
        self.steps = 0

    def of(self, node: ast.expr) -> Known:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            return None
        match node:
            case ast.Constant():
                return _CONSTANTS.get(type(node.value), OTHER)
            case ast.JoinedStr():
                return STR
            case ast.Name():
                return self.variable(node)
            case ast.Attribute():
                return _ATTRIBUTES.get(node.attr)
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
        return OTHER if isinstance(node, _CONTAINERS) else None

    def call(self, node: ast.Call) -> Known:
        match node.func:
            case ast.Name(name) if name in _BUILTINS and is_builtin(self.module, self.facts, node, name):
                return _BUILTINS[name]
            case ast.Attribute(receiver, name) if name in _STR_METHODS and is_one_of(self.of(receiver), STR):
                return _STR_METHODS[name]
        return _FUNCTIONS.get(qualified(self.module, node.func) or "")

    def operation(self, operator: ast.operator, left: ast.expr, right: ast.expr) -> Known:
        first, second = self.of(left), self.of(right)
        if isinstance(operator, ast.Mod) and first and first <= STR:
            return STR
        if first is None or second is None or "other" in first | second:
            # No tuple can be added to a string or a number. Multiplying, by contrast, repeats one.
            has_scalar = is_one_of(first, SCALARS) or is_one_of(second, SCALARS)
            return OTHER if has_scalar and isinstance(operator, (ast.Add, ast.Sub)) else None
        both = first | second
        if "str" in both:
            return STR if both <= STR or (isinstance(operator, ast.Mult) and STR in (first, second)) else OTHER
        if isinstance(operator, ast.Div) or ("float" in both and not isinstance(operator, ast.Pow)):
            return FLOAT if isinstance(operator, ast.Div) or FLOAT in (first, second) else INT | FLOAT
        if isinstance(operator, (ast.BitAnd, ast.BitOr, ast.BitXor)):
            return both
        return OTHER if isinstance(operator, ast.Pow) else INT

    def variable(self, node: ast.Name) -> Known:
        """What any of the variable's bindings can give it. A binding may read the variable, so this goes round."""
        scope, name = variable = self.module.variable(node)
        if variable in self.assumed:
            return self.assumed[variable]
        top = self.module.scopes.module
        bindings = [*scope.bindings.get(name, []), *(top.bindings.get(name, []) if scope.kind == "class" else ())]
        if not bindings:
            return STR if name in ("__name__", "__file__") else None
        if any(binding.scope is top for binding in bindings) and not self.is_left_alone(name):
            return None
        known: Known = frozenset()
        while known is not None and known != self.assumed.get(variable):
            self.assumed[variable] = known
            known = _union(known, *map(self.bound_by, bindings))
        del self.assumed[variable]
        return known or None

    def is_left_alone(self, name: str) -> bool:
        """Whether a global gets its values from its own bindings alone."""
        if star_line(self.module, self.facts, name) or "globals()" in self.module.source.text:
            return False
        return not self.facts.rebinding(name)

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
                return INT if self.is_call_to(parent.iter, "range") else self.element(parent.iter)
            case ast.Tuple() if parent.elts[0] is node:
                loop = self.module.parent(parent)
                is_index = isinstance(loop, (ast.For, ast.comprehension)) and self.is_call_to(loop.iter, "enumerate")
                return INT if is_index else None
            case ast.arguments() if parent.kwarg is node:
                return OTHER
        return None

    def element(self, iterable: ast.expr) -> Known:
        if isinstance(iterable, (ast.Tuple, ast.List)) and iterable.elts:
            return _union(*map(self.of, iterable.elts))
        return STR if self.of(iterable) == STR else None

    def is_call_to(self, node: ast.expr, name: str) -> bool:
        is_named = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
        return is_named and is_builtin(self.module, self.facts, node, name)


def _union(*parts: Known) -> Known:
    return None if None in parts else frozenset(kind for part in parts for kind in part or ())
