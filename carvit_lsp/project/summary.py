"""The little that the index keeps of each file."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from ..analysis.effects import Effect, call_effect, import_effects
from ..analysis.exports import Exports, exports
from ..analysis.garbage_collection import collector_paused
from ..analysis.imports import Import, imports, probe_around
from ..analysis.introspection import Kind, looks
from ..analysis.module import Module, ParseError
from ..analysis.names import chain, last_name, qualified
from ..analysis.parsed import borrowed, is_parsed, parsed
from ..analysis.scopes import line_of
from ..analysis.snippets import doctest_program, notebook_program
from ..core.source import Source
from .definitions import Definition, definitions
from .layout import PYTHON_SUFFIXES
from .references import DottedPath, Reference, bound_paths, embedded_references, references, string_references

PROSE_SUFFIXES = (".rst", ".md", ".txt")
CONFIG_SUFFIXES = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".conf", ".json")
INDEXED_SUFFIXES = (*PYTHON_SUFFIXES, *PROSE_SUFFIXES, *CONFIG_SUFFIXES, ".ipynb", ".pyx")

_FORMAT_FIELD = re.compile(r"\{\w*\.(\w+)")
_NAMING = re.compile(r"(?:[\w./\\-]*?[./\\])??(\w+)(?:\.py)?")


class Global(NamedTuple):
    """One binding of a module-level name. `paths` are what it is an alias of."""

    line: int
    is_certain: bool
    paths: tuple[DottedPath, ...]


class Summary:
    """Each part is worked out when it is first asked for. Mappings to `int` give a line on which the key occurs."""

    def __init__(self, code: str, is_readable: bool = True) -> None:
        self.code = code
        self._own: Module | None = None
        self.is_readable = is_readable

    @classmethod
    def without_code(cls, found: Iterable[Reference] = (), is_readable: bool = True) -> Self:
        summary = cls("", is_readable)
        summary.references = tuple(found)
        return summary

    def prepared(self) -> Self:
        """Works out the parts that most questions need, while the tree is at hand."""
        with collector_paused(), borrowed(self.code) as self._own:
            try:
                _ = self.imports, self.references, self.globals, self.exports, self.effects, self.looks
                _ = self.attributes, self.rebound
            finally:
                self._own = None
        return self

    @cached_property
    def imports(self) -> tuple[Import, ...]:
        return tuple(imports(self.parsed()).values())

    @cached_property
    def stars(self) -> list[Import]:
        return [record for record in self.imports if record.name == "*"]

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        return tuple(references(self.parsed()))

    @cached_property
    def globals(self) -> Mapping[str, list[Global]]:
        return _globals(self.parsed())

    @cached_property
    def exports(self) -> Exports | None:
        return exports(self.parsed())

    @cached_property
    def effects(self) -> list[Effect]:
        return import_effects(self.parsed())

    @cached_property
    def looks(self) -> Mapping[Kind, int]:
        return {look.kind: line_of(look.node) for look in reversed(looks(self.parsed()))}

    @cached_property
    def harmless(self) -> Mapping[str, frozenset[str]]:
        """Functions and classes whose call has no effect, provided that the imports which they call have none."""
        return _harmless(self.parsed())

    @cached_property
    def definitions(self) -> Mapping[str, list[Definition]]:
        with collector_paused():
            return definitions(self.parsed())

    @cached_property
    def attributes(self) -> Mapping[str, int]:
        """Attributes read from objects that are not imports, directly or by string."""
        return _attributes(self.parsed())

    @cached_property
    def lists_attributes(self) -> int | None:
        """A line that goes through the attributes of whatever a local or loop variable holds."""
        module = self.parsed()
        for call in module.nodes(ast.Call):
            if (
                call.args
                and isinstance(call.args[0], ast.Name)
                and last_name(module, call) in ("dir", "vars", "getmembers")
            ):
                if call.args[0].id not in ("self", "cls") and not qualified(module, call.args[0]):
                    return call.lineno
        return None

    @cached_property
    def rebound(self) -> Mapping[str, int]:
        """Names that code assigns after import: through `global`, an attribute or a patching call."""
        return _rebound(self.parsed())

    @cached_property
    def strings(self) -> Mapping[str, int]:
        """Strings that could name a module or something in one: `b` for "b", "a.b" and "a/b.py"."""
        strings = self.parsed().strings
        return {found[1]: node.lineno for node, text in strings if (found := _NAMING.fullmatch(text[-200:]))}

    @cached_property
    def asks_if_loaded(self) -> Mapping[str, int]:
        """Last names of the modules that it looks for in `sys.modules`."""
        return _asks_if_loaded(self.parsed())

    @cached_property
    def probed_calls(self) -> Mapping[str, int]:
        """Functions called where an ImportError would be caught."""
        return _probed_calls(self.parsed())

    def parsed(self) -> Module:
        return self._own or parsed(Source(self.code))


def summarise(path: Path, text: str) -> Summary:
    """The summary keeps the text and not the tree, which is many times larger."""
    if path.suffix in CONFIG_SUFFIXES:
        lines = enumerate(Source(text).lines, 1)
        return Summary.without_code(found for number, line in lines for found in string_references(line, number))
    try:
        if path.suffix in PROSE_SUFFIXES:
            return Summary.without_code(embedded_references(doctest_program(text)))
        code = notebook_program(text).source.text if path.suffix == ".ipynb" else text
        return Summary(code) if is_parsed(code) else Summary(code).prepared()
    except (ParseError, RecursionError):
        return Summary.without_code(is_readable=False)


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
    fields = {name: node.lineno for node, text in module.strings if "{" in text for name in _FORMAT_FIELD.findall(text)}
    return fields | _string_arguments(module, "getattr|hasattr|attrgetter") | found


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
