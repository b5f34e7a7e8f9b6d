"""The little that the index keeps of each file."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..analysis.effects import Effect, call_effect, import_effects
from ..analysis.exports import Exports, exports
from ..analysis.imports import Import, imports, probe_around
from ..analysis.introspection import Kind, looks
from ..analysis.module import Module, ParseError, once_per_module
from ..analysis.names import chain, last_name
from ..analysis.scopes import line_of
from ..analysis.snippets import doctest_program, notebook_program
from ..source import Source
from .definitions import Definition, definitions
from .layout import PYTHON_SUFFIXES
from .references import DottedPath, Reference, bound_paths, embedded_references, references, string_references

PROSE_SUFFIXES = (".rst", ".md", ".txt")
CONFIG_SUFFIXES = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".conf", ".json")
INDEXED_SUFFIXES = (*PYTHON_SUFFIXES, *PROSE_SUFFIXES, *CONFIG_SUFFIXES, ".ipynb", ".pyx")

_NAMING = re.compile(r"(?:[\w./\\-]*?[./\\])??(\w+)(?:\.py)?")


@dataclass(frozen=True, slots=True)
class Global:
    """One binding of a module-level name. `paths` are what it is an alias of."""

    line: int
    is_certain: bool
    paths: tuple[DottedPath, ...]


@dataclass(frozen=True)
class Summary:
    """Mappings to `int` give the first line on which the key occurs."""

    is_readable: bool = True
    imports: tuple[Import, ...] = ()
    references: tuple[Reference, ...] = ()
    globals: Mapping[str, list[Global]] = field(default_factory=dict)
    exports: Exports | None = None
    effects: tuple[Effect, ...] = ()
    harmless: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Functions and classes whose call has no effect, provided that the imports which they call have none."""
    definitions: Mapping[str, list[Definition]] = field(default_factory=dict)
    looks: Mapping[Kind, int] = field(default_factory=dict)
    attributes: Mapping[str, int] = field(default_factory=dict)
    """Attributes read from objects that are not imports, directly or by string."""
    rebound: Mapping[str, int] = field(default_factory=dict)
    """Names that code assigns after import: through `global`, an attribute or a patching call."""
    strings: Mapping[str, int] = field(default_factory=dict)
    """Strings that could name a module or something in one: `b` for "b", "a.b" and "a/b.py"."""
    asks_if_loaded: Mapping[str, int] = field(default_factory=dict)
    """Last names of the modules that it looks for in `sys.modules`."""
    probed_calls: Mapping[str, int] = field(default_factory=dict)
    """Functions called where an ImportError would be caught."""

    @property
    def stars(self) -> list[Import]:
        return [record for record in self.imports if record.name == "*"]


def summarise_text(path: Path, text: str) -> Summary:
    if path.suffix in CONFIG_SUFFIXES:
        lines = enumerate(Source(text).lines, 1)
        return Summary(references=tuple(found for number, line in lines for found in string_references(line, number)))
    try:
        if path.suffix in PROSE_SUFFIXES:
            return Summary(references=tuple(embedded_references(doctest_program(text))))
        return summarise(notebook_program(text) if path.suffix == ".ipynb" else Module(Source(text)))
    except (ParseError, RecursionError):
        return Summary(is_readable=False)


@once_per_module
def summarise(module: Module) -> Summary:
    return Summary(
        imports=tuple(imports(module).values()),
        references=tuple(references(module)),
        globals=_globals(module),
        exports=exports(module),
        effects=tuple(import_effects(module)),
        harmless=_harmless(module),
        definitions=definitions(module),
        looks={look.kind: line_of(look.node) for look in reversed(looks(module))},
        attributes=_attributes(module),
        rebound=_rebound(module),
        strings={found[1]: node.lineno for node, text in module.strings if (found := _NAMING.fullmatch(text[-200:]))},
        asks_if_loaded=_asks_if_loaded(module),
        probed_calls=_probed_calls(module),
    )


def _globals(module: Module) -> dict[str, list[Global]]:
    top = module.scopes.module
    return {
        name: [
            Global(
                binding.line,
                module.parent(statement := module.statement(binding.node)) is module.tree
                and not isinstance(statement, (ast.For, ast.Try))
                and not any(read.deletes for read in top.reads.get(name, [])),
                tuple(bound_paths(module, binding)),
            )
            for binding in bindings
        ]
        for name, bindings in top.bindings.items()
    }


def _harmless(module: Module) -> dict[str, frozenset[str]]:
    effects = ((name, call_effect(module, name)) for name in module.scopes.module.bindings)
    return {name: e.callees if e else frozenset() for name, e in effects if e is None or not e.is_certain}


def _attributes(module: Module) -> dict[str, int]:
    found: dict[str, int] = {}
    for node in module.nodes(ast.Attribute):
        if node.attr not in found and isinstance(node.ctx, ast.Load):
            root, attributes = chain(node)
            bindings = module.bindings_of(root) if isinstance(root, ast.Name) else []
            is_own_member = getattr(root, "id", "") in ("self", "cls") and len(attributes) == 1
            if not is_own_member and not (bindings and isinstance(bindings[0].node, ast.alias)):
                found[node.attr] = node.lineno
    return _string_arguments(module, "getattr|hasattr|attrgetter") | found


def _rebound(module: Module) -> dict[str, int]:
    found = {name: node.lineno for node in module.nodes(ast.Global) for name in node.names}
    for node in module.nodes(ast.Attribute):
        if not isinstance(node.ctx, ast.Load) and getattr(node.value, "id", "") not in ("self", "cls"):
            found[node.attr] = node.lineno
    return _string_arguments(module, "setattr|patch|object|swap_attr") | found


def _string_arguments(module: Module, callees: str) -> dict[str, int]:
    return {
        argument.value.rpartition(".")[2]: call.lineno
        for call in module.nodes(ast.Call)
        for argument in call.args[:2]
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
        if re.fullmatch(callees, last_name(module, call.func))
    }


def _asks_if_loaded(module: Module) -> dict[str, int]:
    found: dict[str, int] = {}
    for node in module.nodes(ast.Attribute):
        if node.attr == "modules" and (user := module.parent(node)):
            user = module.parent(user) or user if isinstance(user, ast.Attribute) else user
            if isinstance(getattr(user, "ctx", ast.Load()), ast.Load):
                keys = (part.value for part in ast.iter_child_nodes(user) if isinstance(part, ast.Constant))
                found |= {key.rpartition(".")[2]: node.lineno for key in keys if isinstance(key, str)}
    return found


def _probed_calls(module: Module) -> dict[str, int]:
    if "ImportError" not in module.source.text and "ModuleNotFoundError" not in module.source.text:
        return {}
    return {last_name(module, call.func): call.lineno for call in module.nodes(ast.Call) if probe_around(module, call)}
