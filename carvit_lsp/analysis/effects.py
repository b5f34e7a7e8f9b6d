"""What importing a module may do beyond defining its own names."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from . import known
from .imports import is_main_block, is_type_checking_block
from .module import Module, evaluated, once_per_module, statements
from .names import assigned_value, last_name, qualified
from .scopes import DEFINITIONS, FUNCTIONS, line_of
from .values import is_likely_pure

_ACTING_BUILTINS = frozenset({"print", "input", "open", "exec", "eval", "exit", "quit", "breakpoint", "__import__"})
_MUTATING_FUNCTIONS = frozenset({"builtins.setattr", "builtins.delattr", "builtins.next"})
_READING_METHODS = frozenset(
    "copy count decode encode endswith find format get index items join keys lower lstrip partition replace resolve "
    "rstrip split splitlines startswith strip title union upper values with_name".split()
)
_ACTING_METHODS = frozenset({"write", "write_text", "write_bytes", "mkdir", "touch", "unlink", "start", "register"})


@dataclass(frozen=True)
class Effect:
    """Something that a line may do to the world.

    Unless it `is_certain`, that depends on imports: on whether one of `callees` acts when it is called, or on whether
    `base` watches its subclasses.
    """

    line: int
    text: str
    is_certain: bool = True
    callees: frozenset[str] = frozenset()
    base: str | None = None


@once_per_module
def import_effects(module: Module) -> list[Effect]:
    found: list[Effect] = []
    for statement in module.tree.body:
        skipped = is_main_block(statement) or is_type_checking_block(module, statement)
        for part in statement.orelse if skipped and isinstance(statement, ast.If) else [statement]:
            found += _search(module).effects(part)
    return found


def call_effect(module: Module, name: str) -> Effect | None:
    """What calling one of the module's top-level functions or classes may do, to its state or any other."""
    nodes = [binding.node for binding in module.scopes.module.bindings.get(name, [])]
    if not nodes or not all(isinstance(node, DEFINITIONS) for node in nodes):
        return _ACTS
    return _either(_search_for_callers(module).running(node) for node in nodes)


_ACTS = Effect(0, "")


def _either(effects: Iterable[Effect | None]) -> Effect | None:
    callees: set[str] = set()
    for effect in filter(None, effects):
        if effect.is_certain or effect.base:
            return _ACTS
        callees |= effect.callees
    return Effect(0, "", is_certain=False, callees=frozenset(callees)) if callees else None


def _at(node: ast.AST, text: str, effect: Effect | None) -> list[Effect]:
    return [replace(effect, line=line_of(node), text=text)] if effect else []


@once_per_module
def _search(module: Module) -> "_Search":
    return _Search(module, owns_globals=True)


@once_per_module
def _search_for_callers(module: Module) -> "_Search":
    return _Search(module, owns_globals=False)


class _Search:
    def __init__(self, module: Module, owns_globals: bool) -> None:
        self.owns_globals = owns_globals
        self.module = module
        self.known: dict[ast.AST, Effect | None] = {}

    def effects(self, code: ast.AST) -> Iterator[Effect]:
        module = self.module
        for node in evaluated(code):
            if isinstance(node, ast.Call) and (effect := self.calling(node.func, node.args, self.is_for_effect(node))):
                yield from _at(node, f"calls {module.quote(node)}", effect)
            elif isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
                if not self.is_own(node.value):
                    yield Effect(node.lineno, f"changes {module.quote(node)}")
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name) and not self.is_own(node.target):
                yield Effect(node.lineno, f"changes `{node.target.id}`")
            elif isinstance(node, ast.Raise) and module.runs_at_import(node):
                yield Effect(node.lineno, "can raise an error")
            for decorator in node.decorator_list if isinstance(node, DEFINITIONS) else ():
                if not isinstance(decorator, ast.Call):
                    yield from _at(decorator, f"applies {module.quote(decorator)}", self.calling(decorator, []))
            if isinstance(node, ast.ClassDef):
                yield from self.subclassing(node)

    def subclassing(self, node: ast.ClassDef) -> Iterator[Effect]:
        for keyword in node.keywords:
            if keyword.arg == "metaclass":
                yield from _at(node, f"runs {self.module.quote(keyword.value)}", self.calling(keyword.value, []))
        for base in node.bases:
            base = base.value if isinstance(base, ast.Subscript) else base
            origin = qualified(self.module, base) or last_name(self.module, base)
            text = f"subclasses {self.module.quote(base)}"
            if own := self.definitions(base):
                yield from _at(node, text, _either(self.running(found, "__init_subclass__") for found in own))
            elif not origin.startswith(("builtins.", "typing.", "abc.", "enum.")):
                yield Effect(node.lineno, text, is_certain=False, base=origin)

    def calling(self, callee: ast.expr, arguments: list[ast.expr], is_for_effect: bool = True) -> Effect | None:
        origin = qualified(self.module, callee)
        if origin in _MUTATING_FUNCTIONS:
            return None if arguments and self.is_own(arguments[0]) else _ACTS
        if origin in ("builtins.map", "builtins.filter") and arguments and not isinstance(arguments[0], ast.Constant):
            return (
                None
                if isinstance(arguments[0], ast.Lambda) and is_likely_pure(self.module, arguments[0].body)
                else self.calling(arguments[0], [], False)
            )
        if origin and origin.startswith("builtins."):
            return _ACTS if origin.removeprefix("builtins.") in _ACTING_BUILTINS else None
        if origin and known.listed("effect-free-calls", origin):
            # Called for nothing else, it must be changing something: its receiver, or its first argument.
            is_bare = isinstance(self.module.parent(self.module.parent(callee) or callee), ast.Expr)
            changes_own = origin.count(".") == 1 and arguments and self.is_own(arguments[0])
            return _ACTS if is_bare and not changes_own else None
        if own := self.definitions(callee):
            return _either(map(self.running, own))
        method = callee.attr if isinstance(callee, ast.Attribute) else None
        if method in _READING_METHODS and not is_for_effect and (origin is None or origin.lstrip(".").count(".") > 1):
            return None
        if origin and not known.is_standard(origin):
            return Effect(0, "", is_certain=False, callees=frozenset({origin}))
        if not isinstance(callee, ast.Attribute) or method in _ACTING_METHODS or not self.is_own(callee.value):
            return _ACTS
        return _either(self.running(function) for function in self.module.functions if function.name == method)

    def is_for_effect(self, call: ast.Call) -> bool:
        """A decorator or a bare statement is never a mere read, even if its method is called `get`."""
        return isinstance(self.module.parent(call), (ast.Expr, *DEFINITIONS))

    def definitions(self, node: ast.expr) -> list[ast.AST]:
        bindings = self.module.bindings_of(node) if isinstance(node, ast.Name) else []
        return [b.node for b in bindings] if all(isinstance(b.node, DEFINITIONS) for b in bindings) else []

    def running(self, definition: ast.AST, *hooks: str) -> Effect | None:
        """The effect of calling a function, or a class, or only those `hooks` of a class."""
        if isinstance(definition, ast.ClassDef):
            names = hooks or ("__init__", "__new__", "__post_init__", "__call__")
            found = [self.running(s) for s in definition.body if isinstance(s, FUNCTIONS) and s.name in names]
            for base in definition.bases:
                own = [other for other in self.definitions(base) if line_of(other) < definition.lineno]
                found += [self.running(other, *hooks) for other in own]
                origin = qualified(self.module, base.value if isinstance(base, ast.Subscript) else base)
                if not own and not known.is_standard(origin or "."):
                    found.append(Effect(0, "", False, frozenset({origin})) if origin and not hooks else _ACTS)
            return _either([*found, *(self.calling(k.value, []) for k in definition.keywords if k.arg == "metaclass")])
        if definition not in self.known and isinstance(definition, FUNCTIONS):
            self.known[definition] = None  # Ends recursion.
            # A decorator factory's inner function runs too, so nested bodies count.
            body = [s for function in ast.walk(definition) if isinstance(function, FUNCTIONS) for s in function.body]
            imports = any(isinstance(s, (ast.Import, ast.ImportFrom, ast.Global)) for s in statements(definition.body))
            self.known[definition] = _ACTS if imports else _either(e for s in body for e in self.effects(s))
        return self.known.get(definition, _ACTS)

    def is_own(self, node: ast.expr, depth: int = 0, with_contents: bool = False) -> bool:
        """Whether the object was made by this module, so that changing it is invisible until someone imports it."""
        while isinstance(node, (ast.Attribute, ast.Subscript)):
            node, with_contents = node.value, with_contents or isinstance(node, ast.Subscript)
        if with_contents and not isinstance(node, ast.Name):
            inside = (name for name in ast.walk(node) if isinstance(name, ast.Name))
            if any(isinstance(b.node, ast.alias) for name in inside for b in self.module.bindings_of(name)):
                return False
        if isinstance(node, ast.Call):
            origin = qualified(self.module, node.func) or ""
            if origin in ("builtins.getattr", "builtins.vars", "builtins.type"):
                return all(self.is_own(argument, depth + 1) for argument in node.args[:1])
            is_fresh = origin.startswith(("builtins.", "collections.", "re.", "weakref.")) and "globals" not in origin
            return is_fresh or any(isinstance(definition, ast.ClassDef) for definition in self.definitions(node.func))
        if not isinstance(node, ast.Name):
            return not isinstance(node, (ast.IfExp, ast.BoolOp))
        bindings = self.module.bindings_of(node)
        if not self.owns_globals and self.module.variable(node)[0].kind == "module":
            return False
        for binding in bindings:
            value = assigned_value(self.module, binding)
            if isinstance(binding.node, DEFINITIONS) or (isinstance(binding.node, ast.arg) and node.id == "self"):
                continue
            if value is None or depth > 4 or not self.is_own(value, depth + 1, with_contents):
                return False
            if isinstance(self.module.statement(binding.node), ast.For) and not isinstance(value, ast.Call):
                return False
        return bool(bindings)
