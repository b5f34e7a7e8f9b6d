"""Where each name is bound and which reads it can serve."""

import ast
import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, cast

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

_BINDERS: tuple[type, ...] = (ast.alias, ast.arg, ast.ExceptHandler, ast.pattern, ast.Global, ast.Nonlocal, ast.Lambda)
_BINDERS += (*DEFINITIONS, *COMPREHENSIONS)
_TYPE_PARAMETERS = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
# Annotations, type parameters and `type` statements may be evaluated at any later time.
_LAZY_FIELDS = frozenset({"annotation", "returns", "type_params"})


@dataclass(eq=False)
class Scope:
    node: ast.AST
    kind: Literal["module", "class", "function", "comprehension"]
    parent: "Scope | None" = None
    class_name: str = ""
    bindings: defaultdict[str, list["Binding"]] = field(default_factory=lambda: defaultdict(list))
    reads: defaultdict[str, list["Read"]] = field(default_factory=lambda: defaultdict(list))
    locals: set[str] = field(default_factory=set)
    declared: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def owner(self, name: str) -> "Scope":
        """The scope whose variable `name` means here."""
        *inner, module = self.outwards()
        for scope in inner:
            if scope.kind == "class" and scope is not self:
                continue
            if isinstance(scope.declared.get(name), ast.Global):
                break
            if name in scope.locals and name not in scope.declared:
                return scope
        return module

    def mangled(self, name: str) -> str:
        private = name.startswith("__") and not name.endswith("__") and self.class_name.strip("_")
        return f"_{self.class_name.lstrip('_')}{name}" if private else name

    def runs_later_than(self, outer: "Scope") -> bool:
        """Whether this scope's code waits for a call or an iteration that `outer` may make at any time."""
        for scope in self.outwards():
            if scope is outer:
                break
            if scope.kind == "function" or isinstance(scope.node, ast.GeneratorExp):
                return True
        return False


@dataclass(eq=False)
class Binding:
    """`node` stores a value in the variable `name` of `scope`, from code that stands in `written_in`."""

    name: str
    node: ast.AST
    written_in: Scope
    scope: Scope

    @property
    def line(self) -> int:
        return line_of(self.node)


@dataclass(eq=False)
class Read:
    """Anything that needs the variable to exist: a load, `del`, `+=`, `nonlocal` or a quoted annotation."""

    name: str
    node: ast.AST
    written_in: Scope
    is_lazy: bool = False

    @property
    def line(self) -> int:
        return line_of(self.node)

    @property
    def deletes(self) -> bool:
        return isinstance(self.node, ast.Name) and isinstance(self.node.ctx, ast.Del)


class Scopes:
    """One walk over a tree, without recursion, that also notes each node's parent and groups nodes by type."""

    def __init__(self, tree: ast.Module) -> None:
        self.module = Scope(tree, "module")
        self.opened_by: dict[ast.AST, Scope] = {tree: self.module}
        self.scope_of: dict[ast.AST, Scope] = {}
        self.parent: dict[ast.AST, ast.AST] = {}
        self.by_type: defaultdict[type, list[ast.AST]] = defaultdict(list)
        self.binding_at: dict[ast.AST, Binding] = {}
        self.variable_at: dict[ast.AST, tuple[Scope, str]] = {}
        self.reads: list[Read] = []
        self.type_parameters: set[str] = set()
        self._walk(tree)
        self._resolve()

    @property
    def mentions(self) -> list[Read | Binding]:
        return [*self.reads, *self.binding_at.values()]

    def _walk(self, tree: ast.Module) -> None:
        pending: list[tuple[ast.AST, Scope, bool]] = [(tree, self.module, False)]
        while pending:
            node, scope, lazy = pending.pop()
            self.scope_of[node] = scope
            self.by_type[type(node)].append(node)
            if isinstance(node, ast.Name):
                self._name(node, scope, lazy)
            elif isinstance(node, ast.Constant):
                if lazy and isinstance(node.value, str):
                    self._quoted_annotation(node, node.value, scope)
            else:
                inner = self._enter(node, scope)
                for child, field_name in reversed(_children(node)):
                    self.parent[child] = node
                    is_lazy = lazy or field_name in _LAZY_FIELDS or type(node).__name__ == "TypeAlias"
                    pending.append((child, self._scope_for(node, field_name, scope, inner), is_lazy))

    def _name(self, node: ast.Name, scope: Scope, lazy: bool) -> None:
        parent, name = self.parent[node], scope.mangled(node.id)
        stores = isinstance(node.ctx, ast.Store)
        if not stores or isinstance(parent, ast.AugAssign):
            self.reads.append(Read(name, node, scope, lazy))
        if isinstance(node.ctx, ast.Del) or (stores and isinstance(parent, ast.AnnAssign) and parent.value is None):
            scope.locals.add(name)
        elif stores:
            if isinstance(parent, ast.NamedExpr):
                self._bind(node.id, node, scope, next(s for s in scope.outwards() if s.kind != "comprehension"))
            else:
                self._bind(node.id, node, scope)

    def _quoted_annotation(self, node: ast.Constant, text: str, scope: Scope) -> None:
        with contextlib.suppress(SyntaxError, ValueError):
            names = (n.id for n in ast.walk(ast.parse(f"({text})", mode="eval")) if isinstance(n, ast.Name))
            self.reads.extend(Read(name, node, scope, is_lazy=True) for name in names)

    def _enter(self, node: ast.AST, scope: Scope) -> Scope | None:
        """Records what the node binds, and returns the scope that it opens."""
        if not isinstance(node, _BINDERS) and type(node).__name__ not in _TYPE_PARAMETERS:
            return None
        match node:
            case ast.alias() if node.name != "*":
                self._bind(node.asname or node.name.partition(".")[0], node, scope)
            case ast.arg():
                self._bind(node.arg, node, self.opened_by[self.parent[self.parent[node]]])
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                self._bind(name, node, scope)
            case ast.MatchMapping(rest=str(name)):
                self._bind(name, node, scope)
            case ast.Global() | ast.Nonlocal():
                scope.declared.update(dict.fromkeys(map(scope.mangled, node.names), node))
                if isinstance(node, ast.Nonlocal):
                    self.reads.extend(Read(scope.mangled(name), node, scope) for name in node.names)
            case ast.ClassDef():
                self._bind(node.name, node, scope)
                self.opened_by[node] = Scope(node, "class", scope, node.name)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                if not isinstance(node, ast.Lambda):
                    self._bind(node.name, node, scope)
                self.opened_by[node] = Scope(node, "function", scope, scope.class_name)
            case _ if isinstance(node, COMPREHENSIONS):
                self.opened_by[node] = Scope(node, "comprehension", scope, scope.class_name)
            case _ if type(node).__name__ in _TYPE_PARAMETERS:
                self.type_parameters.add(getattr(node, "name", ""))
        return self.opened_by.get(node)

    def _scope_for(self, node: ast.AST, field_name: str, scope: Scope, inner: Scope | None) -> Scope:
        if inner:
            return inner if field_name == "body" or inner.kind == "comprehension" else scope
        if field_name == "iter" and isinstance(node, ast.comprehension):
            owner = self.parent[node]
            if isinstance(owner, COMPREHENSIONS) and owner.generators[0] is node:
                return self.scope_of[owner]
        return scope

    def _bind(self, name: str, node: ast.AST, written_in: Scope, scope: Scope | None = None) -> None:
        scope = scope or written_in
        self.binding_at[node] = binding = Binding(scope.mangled(name), node, written_in, scope)
        scope.locals.add(binding.name)

    def _resolve(self) -> None:
        for binding in self.binding_at.values():
            binding.scope = binding.scope.owner(binding.name)
            binding.scope.bindings[binding.name].append(binding)
        variables: dict[tuple[Scope, str], tuple[Scope, str]] = {}
        for node in self.by_type[ast.Name]:
            scope, written = spelling = self.scope_of[node], cast(ast.Name, node).id
            if spelling not in variables:
                variables[spelling] = scope.owner(scope.mangled(written)), scope.mangled(written)
            self.variable_at[node] = variables[spelling]
        for read in self.reads:
            owner = (
                self.variable_at[read.node][0] if read.node in self.variable_at else read.written_in.owner(read.name)
            )
            owner.reads[read.name].append(read)
            if owner.kind == "class":  # Until the class body binds the name, the read finds the global.
                self.module.reads[read.name].append(read)


def line_of(node: ast.AST) -> int:
    return int(getattr(node, "lineno", 1))


def _children(node: ast.AST) -> list[tuple[ast.AST, str]]:
    children = []
    for name in node._fields:
        value = getattr(node, name, None)
        if isinstance(value, list):
            children += [(item, name) for item in value if isinstance(item, ast.AST)]
        elif isinstance(value, ast.AST) and name != "ctx" and name != "op":
            children.append((value, name))
    return children
