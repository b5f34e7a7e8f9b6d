"""What importing a module may do beyond defining its own names."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from .. import known
from .imports import is_main_block, is_type_checking_block
from .module import Module, evaluated, once_per_module
from .names import assigned_value, last_name, qualified
from .scopes import DEFINITIONS, FUNCTIONS, line_of

_ACTING_BUILTINS = frozenset({"print", "input", "open", "exec", "eval", "exit", "quit", "breakpoint", "__import__"})
_MUTATING_FUNCTIONS = frozenset({"builtins.setattr", "builtins.delattr", "builtins.next"})
_READING_METHODS = frozenset(
    "copy count decode encode endswith find format get index items join keys lower lstrip partition replace resolve "
    "rstrip split splitlines startswith strip title union upper values with_name".split()
)
_ACTING_METHODS = frozenset({"write", "write_text", "write_bytes", "mkdir", "touch", "unlink", "start", "register"})


@dataclass(frozen=True)
class Effect:
    """If `base` is set, the line subclasses an import, and has an effect only if that class watches its subclasses."""

    line: int
    text: str
    base: str | None = None


@once_per_module
def import_effects(module: Module) -> list[Effect]:
    search = _Search(module)
    found: list[Effect] = []
    for statement in module.tree.body:
        skipped = is_main_block(statement) or is_type_checking_block(module, statement)
        for part in statement.orelse if skipped and isinstance(statement, ast.If) else [statement]:
            found += search.effects(part)
    return found


class _Search:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.acting: dict[ast.AST, bool] = {}

    def effects(self, code: ast.AST) -> Iterator[Effect]:
        module = self.module
        for node in evaluated(code):
            line = line_of(node)
            if isinstance(node, ast.Call) and self.call_acts(node.func, node.args):
                yield Effect(line, f"calls {module.quote(node)}")
            elif isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
                if not self.is_own(node.value):
                    yield Effect(line, f"changes {module.quote(node)}")
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name) and not self.is_own(node.target):
                yield Effect(line, f"changes `{node.target.id}`")
            elif isinstance(node, ast.Raise) and module.runs_at_import(node):
                yield Effect(line, "can raise an error")
            if isinstance(node, DEFINITIONS):
                for decorator in node.decorator_list:
                    if not isinstance(decorator, ast.Call) and self.call_acts(decorator, []):
                        yield Effect(decorator.lineno, f"applies the decorator {module.quote(decorator)}")
            if isinstance(node, ast.ClassDef):
                yield from self.subclassing(node)

    def subclassing(self, node: ast.ClassDef) -> Iterator[Effect]:
        for keyword in node.keywords:
            if keyword.arg == "metaclass" and self.call_acts(keyword.value, []):
                yield Effect(node.lineno, f"runs the metaclass {self.module.quote(keyword.value)}")
        for base in node.bases:
            base = base.value if isinstance(base, ast.Subscript) else base
            origin = qualified(self.module, base) or last_name(self.module, base)
            own = self.definitions(base)
            if own and any(self.acts(definition, "__init_subclass__") for definition in own):
                yield Effect(node.lineno, f"subclasses {self.module.quote(base)}")
            elif not own and not known.is_standard(origin):
                yield Effect(node.lineno, f"subclasses {self.module.quote(base)}", origin)

    def call_acts(self, callee: ast.expr, arguments: list[ast.expr]) -> bool:
        origin = qualified(self.module, callee)
        if origin in _MUTATING_FUNCTIONS:
            return not (arguments and self.is_own(arguments[0]))
        if origin and origin.startswith("builtins."):
            return origin.removeprefix("builtins.") in _ACTING_BUILTINS
        if origin and known.listed("effect-free-calls", origin):
            return False
        if own := self.definitions(callee):
            return any(self.acts(definition) for definition in own)
        if not isinstance(callee, ast.Attribute) or callee.attr in _ACTING_METHODS:
            return True
        if callee.attr in _READING_METHODS and (origin is None or origin.count(".") > 1):
            return False
        methods = [function for function in self.module.functions if function.name == callee.attr]
        return not self.is_own(callee.value) or any(map(self.acts, methods))

    def definitions(self, node: ast.expr) -> list[ast.AST]:
        bindings = self.module.bindings_of(node) if isinstance(node, ast.Name) else []
        return [b.node for b in bindings] if all(isinstance(b.node, DEFINITIONS) for b in bindings) else []

    def acts(self, definition: ast.AST, *hooks: str) -> bool:
        """Whether calling one of the module's own functions or classes reaches outside the module."""
        if isinstance(definition, ast.ClassDef):
            names = hooks or ("__init__", "__new__", "__call__")
            if any(self.acts(s) for s in definition.body if isinstance(s, FUNCTIONS) and s.name in names):
                return True
            inherited = [
                d for base in definition.bases for d in self.definitions(base) if line_of(d) < definition.lineno
            ]
            metaclasses = [keyword.value for keyword in definition.keywords if keyword.arg == "metaclass"]
            return any(self.acts(d, *hooks) for d in inherited) or any(self.call_acts(m, []) for m in metaclasses)
        if definition not in self.acting and isinstance(definition, FUNCTIONS):
            self.acting[definition] = False  # Ends recursion.
            # A decorator factory's inner function runs too, so nested bodies count.
            nested = [s for f in ast.walk(definition) if isinstance(f, FUNCTIONS) for s in f.body]
            self.acting[definition] = any(
                isinstance(statement, (ast.Import, ast.ImportFrom)) or next(self.effects(statement), None)
                for statement in nested
            )
        return self.acting.get(definition, True)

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
            is_fresh = origin.startswith(("builtins.", "collections.", "re.", "weakref."))
            return is_fresh or any(isinstance(definition, ast.ClassDef) for definition in self.definitions(node.func))
        if not isinstance(node, ast.Name):
            return not isinstance(node, (ast.IfExp, ast.BoolOp))
        bindings = self.module.bindings_of(node)
        for binding in bindings:
            value = assigned_value(self.module, binding)
            if isinstance(binding.node, DEFINITIONS) or (isinstance(binding.node, ast.arg) and node.id == "self"):
                continue
            if value is None or depth > 4 or not self.is_own(value, depth + 1, with_contents):
                return False
            if isinstance(self.module.statement(binding.node), ast.For) and not isinstance(value, ast.Call):
                return False
        return bool(bindings)
