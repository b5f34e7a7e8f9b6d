"""Every way in which a file names something in another module."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..analysis.exports import exports
from ..analysis.imports import Import, imports
from ..analysis.module import BUILTINS, Module
from ..analysis.names import last_name
from ..analysis.scopes import Binding, line_of
from ..analysis.snippets import embedded

OWN = -1
"""The level of a path that starts among the file's own globals."""
ANY = "*"
"""The part of a path that stands for a module name computed at run time."""

How = Literal["import", "read", "string", "value", "lookup"]
"""`value`: the thing named is handed to other code. `lookup`: its attributes are listed, or chosen at run time."""

_DOTTED = re.compile(r"(?<![\w./-])[^\W\d]\w*(?:[.:][^\W\d]\w*)+")
_LOADERS = frozenset({"import_module", "__import__", "importorskip", "import_fresh_module", "reload"})
_FILE_LOADERS = frozenset({"module_from_spec", "load_module", "load_source"})
_ANY_LOADERS = _LOADERS | _FILE_LOADERS
_LISTERS = frozenset({"getattr", "hasattr", "vars", "dir", "getmembers"})


class DottedPath(NamedTuple):
    """The first `imported` parts are loaded by an import; the rest are read as attributes."""

    level: int
    parts: tuple[str, ...]
    imported: int = 0

    def then(self, *parts: str) -> "DottedPath":
        return DottedPath(self.level, self.parts + parts, self.imported)


class Reference(NamedTuple):
    path: DottedPath
    how: How
    line: int
    at_import: bool = False


def references(module: Module) -> list[Reference]:
    found = list(_Finder(module, is_embedded=False).references())
    for line, _, program in embedded(module):
        found += [reference._replace(line=line) for reference in embedded_references(program)]
    for node, text in module.strings:
        if len(text) < 300 and ("." in text or ":" in text) and not isinstance(module.parent(node), ast.Expr):
            if text.count(" ") <= 2:
                found += string_references(text, node.lineno)
    if module.star_imports and (declared := exports(module)):
        found += [Reference(DottedPath(OWN, (name,)), "read", declared.line) for name in declared.names]
    return _first_of_each(found)


def embedded_references(program: Module) -> list[Reference]:
    return [found._replace(at_import=False) for found in _Finder(program, is_embedded=True).references()]


def string_references(text: str, line: int) -> list[Reference]:
    paths = (DottedPath(0, tuple(re.split("[.:]", name)), 1) for name in _DOTTED.findall(text))
    return [Reference(path, "string", line) for path in paths]


def import_path(record: Import) -> DottedPath:
    """What the import binds."""
    if record.name is None and not record.alias:
        return DottedPath(0, record.module[:1], 1)
    return DottedPath(record.level, record.parts, len(record.module))


def bound_paths(module: Module, binding: Binding) -> list[DottedPath]:
    return _Finder(module, is_embedded=False).bound(binding, 0)


def _first_of_each(found: list[Reference]) -> list[Reference]:
    unique: dict[tuple[DottedPath, How, bool], Reference] = {}
    for reference in sorted(found, key=lambda reference: reference.line):
        unique.setdefault((reference.path, reference.how, reference.at_import), reference)
    return list(unique.values())


class _Finder:
    def __init__(self, module: Module, is_embedded: bool) -> None:
        self.module = module
        self.is_embedded = is_embedded
        self.imports = imports(module)
        self.variables: dict[object, list[DottedPath]] = {}

    def references(self) -> Iterator[Reference]:
        module = self.module
        for record in self.imports.values():
            if record.name not in (None, "*"):
                yield Reference(import_path(record), "import", record.line, record.when == "always")
        for name in module.nodes(ast.Name):
            if not isinstance(name.ctx, ast.Store):
                paths = self.variables.get(module.scopes.variable_at[name])
                if paths or (paths is None and (paths := self.paths(name, 0))):
                    yield from self.uses(name, paths)
        loaders = (call for call in module.nodes(ast.Call) if _callee(call) in _ANY_LOADERS)
        registry = (node for node in module.nodes(ast.Subscript) if getattr(node.value, "attr", "") == "modules")
        for root in (*loaders, *registry):
            if paths := self.paths(root, 0):
                yield from self.uses(root, paths)

    def uses(self, node: ast.AST, paths: list[DottedPath]) -> Iterator[Reference]:
        line, at_import = line_of(node), self.module.runs_at_import(node)
        attributes: list[str] = []
        while isinstance(parent := self.module.parent(node), ast.Attribute) and parent.attr != "__dict__":
            attributes.append(parent.attr)
            node = parent
        how, keys = self.treatment(node, parent)
        for path in paths:
            yield Reference(path.then(*attributes), how, line, at_import)
            for key in keys:
                yield Reference(path.then(*attributes, key), "string", line)

    def treatment(self, node: ast.AST, parent: ast.AST | None) -> tuple[How, list[str]]:
        """What the code does with the thing, and the attributes of it that it names by string."""
        match parent:
            case ast.Attribute():
                return "lookup", []
            case ast.Call() if node in parent.args:
                following = parent.args[parent.args.index(node) + 1 :][:1]
                keys = [a.value for a in following if isinstance(a, ast.Constant) and isinstance(a.value, str)]
                if _callee(parent) == "multiple":
                    keys += [keyword.arg for keyword in parent.keywords if keyword.arg]
                if keys:
                    return "read", keys
                return "lookup" if _callee(parent) in _LISTERS and node is parent.args[0] else "value", []
            case ast.Call() | ast.Expr() | ast.Compare() | ast.BinOp() | ast.Subscript() | ast.Assert() | ast.If():
                return "read", []
            case ast.Assign(targets=[ast.Name()]):
                return "read", []
        return "value", []

    def paths(self, node: ast.AST, depth: int) -> list[DottedPath]:
        """The things in other modules that an expression may be."""
        match node:
            case ast.Name():
                variable = self.module.variable(node)
                if variable not in self.variables:
                    self.variables[variable] = []  # Ends `a = b; b = a`.
                    bound = [path for binding in self.module.bindings_of(node) for path in self.bound(binding, depth)]
                    self.variables[variable] = list(dict.fromkeys(bound))[:16] + self.starred(node)
                return self.variables[variable]
            case ast.Attribute():
                return [path.then(node.attr) for path in self.paths(node.value, depth)]
            case ast.IfExp():
                return self.paths(node.body, depth) + self.paths(node.orelse, depth)
            case ast.Subscript(value=ast.Attribute(attr="modules")):
                return _named_by(node.slice)
            case ast.Call(args=[first, *_]) if _callee(node) in _LOADERS:
                return self.paths(first, depth) or _named_by(first)
            case ast.Call() if last_name(self.module, node) in _FILE_LOADERS:
                return [DottedPath(0, (ANY,))]
        return []

    def bound(self, binding: Binding, depth: int) -> list[DottedPath]:
        if isinstance(binding.node, ast.alias):
            return [import_path(self.imports[binding.node])]
        statement = self.module.parent(binding.node)
        is_alias = isinstance(statement, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and depth < 8
        value = getattr(statement, "value", None) if is_alias else None
        return self.paths(value, depth + 1) if value else []

    def starred(self, node: ast.Name) -> list[DottedPath]:
        """Where a global may come from besides its own bindings."""
        if self.module.variable(node)[0].kind != "module":
            return []
        own = [DottedPath(OWN, (node.id,))]
        if not self.is_embedded:
            return own if self.module.star_imports else []
        if self.module.bindings_of(node):
            return []
        stars = [import_path(record).then(node.id) for record in self.imports.values() if record.name == "*"]
        return stars if node.id in BUILTINS else stars + own


def _callee(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _named_by(name: ast.expr) -> list[DottedPath]:
    """The module that a string names, or the package under which a computed string names one."""
    if isinstance(name, ast.Name) and name.id == "__name__":
        return []
    is_whole = isinstance(name, ast.Constant)
    while isinstance(name, (ast.BinOp, ast.JoinedStr)):
        name = name.left if isinstance(name, ast.BinOp) else name.values[0] if name.values else ast.Constant("")
    text = name.value if isinstance(name, ast.Constant) and isinstance(name.value, str) else ""
    level, parts = len(text) - len(text.lstrip(".")), text.lstrip(".").split(".")
    if is_whole and all(part.isidentifier() for part in parts):
        return [DottedPath(level, tuple(parts), len(parts))]
    known = parts[:-1] if all(part.isidentifier() for part in parts[:-1]) and not level else []
    return [DottedPath(0, (*known, ANY), len(known))]
