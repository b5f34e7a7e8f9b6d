"""The little that the index keeps of each file."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from ..analysis import known, writes
from ..analysis.exports import Exports, exports
from ..analysis.garbage_collection import collector_paused
from ..analysis.generated import Vocabulary
from ..analysis.imports import Import, imports, probe_around
from ..analysis.introspection import Inspection, Kind, inspections, looks
from ..analysis.loaders import Listing, listings, loads
from ..analysis.module import Module, ParseError, statements
from ..analysis.names import WORD, chain, last_name, qualified
from ..analysis.parsed import borrowed, is_parsed, parsed
from ..analysis.scopes import line_of
from ..analysis.snippets import doctest_program, notebook_program
from ..analysis.texts import FORMAT_FIELD
from ..core.source import Source
from .definitions import Definition, definitions
from .references import DottedPath, Reference, bound_paths, embedded_references, references, text_references
from .scanning import CODE_SUFFIXES, CONFIG_SUFFIXES, PROSE_SUFFIXES

_IMPORT_LINE = re.compile(r"^[ \t]*(from [\w.]+ )?import ", re.MULTILINE)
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
        self.is_python = True

    @classmethod
    def without_code(cls, found: Iterable[Reference] = (), is_readable: bool = True) -> Self:
        summary = cls("", is_readable)
        summary.references, summary.is_python = tuple(found), False
        return summary

    def prepared(self) -> Self:
        """Works out the parts that most questions need, while the tree is at hand."""
        with collector_paused(), borrowed(self.code) as self._own:
            try:
                _ = self.imports, self.references, self.globals, self.exports, self.busy_lines, self.looks
                _ = self.attributes, self.rebound, self.loads_by_name, self.files_named, self.bases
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
    def busy_lines(self) -> list[int]:
        """Where a statement other than an import starts, outside functions."""
        module = self.parsed()
        found = (s for s in statements(module.tree.body) if not isinstance(s, (ast.Import, ast.ImportFrom)))
        return [statement.lineno for statement in found if module.runs_at_import(statement)]

    @cached_property
    def loads_by_name(self) -> bool:
        return bool(loads(self.parsed()))

    @cached_property
    def holds_only_settings(self) -> bool:
        own = [s for s in self.parsed().tree.body if not isinstance(s, (ast.Import, ast.ImportFrom))]
        targets = [t for s in own if isinstance(s, ast.Assign) for t in s.targets]
        is_plain = all(isinstance(s, ast.Assign) or isinstance(getattr(s, "value", None), ast.Constant) for s in own)
        return is_plain and bool(targets) and all(getattr(target, "id", "").isupper() for target in targets)

    @cached_property
    def examples(self) -> list[frozenset[str]]:
        """The words of each line of its doctests."""
        return _examples(self.code)

    @cached_property
    def listings(self) -> list[Listing]:
        return list(listings(self.parsed()))

    @cached_property
    def folder_words(self) -> set[str]:
        """The words of its imports and of its strings without spaces: all by which it can name a folder."""
        paths = (text for _, text in self.parsed().strings if " " not in text)
        return {*(part for record in self.imports for part in record.parts), *WORD.findall(" ".join(paths))}

    @cached_property
    def names_in_strings(self) -> Mapping[str, list[tuple[int, str]]]:
        """Strings that are one dotted name, or end in a file's name. Each with its line, and the call that gets it."""
        module, found = self.parsed(), dict[str, list[tuple[int, str]]]()
        for node, text in module.strings:
            if re.fullmatch(r"[\w./\\-]{1,200}", text):
                call = module.parent(node)
                callee = last_name(module, call) if isinstance(call, ast.Call) else ""
                found.setdefault(re.split(r"[/\\]", text)[-1] if "." in text else text, []).append(
                    (node.lineno, callee)
                )
        return found

    @cached_property
    def changed(self) -> Mapping[str, int]:
        """What is assigned again or changed in place, other than by its own module at import."""
        return {**writes.changed(self.parsed()), **self.rebound}

    @cached_property
    def subclass_listings(self) -> Mapping[str, int]:
        """The classes whose `__subclasses__` it asks for. An empty name may be any."""
        return _subclass_listings(self.parsed())

    @cached_property
    def reloaded(self) -> Mapping[str, int]:
        """The modules that it reloads, replaces, or writes to by computed names. An empty name may be any."""
        return writes.reloaded(self.parsed())

    @cached_property
    def looks(self) -> Mapping[Kind, int]:
        return {look.kind: line_of(look.node) for look in reversed(looks(self.parsed()))}

    @cached_property
    def frame_keys(self) -> list[Vocabulary | None]:
        """For each look at a frame's variables, the names that it can ask for. None is any."""
        return [look.names for look in looks(self.parsed()) if look.kind == "frame-locals"]

    @cached_property
    def inspections(self) -> list[Inspection]:
        return inspections(self.parsed())

    @cached_property
    def bases(self) -> set[str]:
        module = self.parsed()
        return {last_name(module, base) for node in module.nodes(ast.ClassDef) for base in node.bases}

    @cached_property
    def members(self) -> set[str]:
        """What its class bodies bind, and the attributes that it assigns or patches."""
        bindings = self.parsed().scopes.binding_at.values()
        stores = (node.attr for node in self.parsed().nodes(ast.Attribute) if isinstance(node.ctx, ast.Store))
        return {*(binding.name for binding in bindings if binding.scope.kind == "class"), *stores, *self.rebound}

    @cached_property
    def definitions(self) -> Mapping[str, list[Definition]]:
        with collector_paused():
            return definitions(self.parsed())

    @cached_property
    def attributes(self) -> Mapping[str, int]:
        """Attributes read from anything but the standard library, directly or by string."""
        return _attributes(self.parsed())

    @cached_property
    def rebound(self) -> Mapping[str, int]:
        """Names that code assigns after import: through `global`, an attribute or a patching call. An attribute
        is also there as `owner.name`."""
        return writes.rebound(self.parsed())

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
    def probes_any_call(self) -> int | None:
        """A call of a local variable, or of an item, where an ImportError would be caught."""
        module = self.parsed()
        for call in module.nodes(ast.Call):
            bindings = module.bindings_of(call.func) if isinstance(call.func, ast.Name) else []
            is_variable = any(isinstance(binding.node, (ast.Name, ast.arg)) for binding in bindings)
            if (is_variable or isinstance(call.func, (ast.Subscript, ast.Call))) and probe_around(
                module, call, is_a_call=True
            ):
                return call.lineno
        return None

    @cached_property
    def typing_values(self) -> Mapping[str, int]:
        """Names from `typing` that are compared, passed or used as keys."""
        module, found = self.parsed(), {}
        for node in (*module.nodes(ast.Name), *module.nodes(ast.Attribute)):
            if (qualified(module, node) or "").startswith("typing."):
                user = next(
                    n
                    for n in module.ancestry(node)
                    if not isinstance(n, (ast.Name, ast.Attribute, ast.Subscript, ast.Tuple))
                )
                if isinstance(user, (ast.Dict, ast.Set, ast.Compare, ast.Call)) and last_name(module, user) not in (
                    "cast",
                    "TypeVar",
                ):
                    found[last_name(module, node)] = node.lineno
        return found

    @cached_property
    def files_named(self) -> set[str]:
        """Strings that end in `.py`, and the modules whose `__file__` it reads. An empty name is its own."""
        module = self.parsed()
        found = {text.replace("\\", "/").rpartition("/")[2] for _, text in module.strings if text.endswith(".py")}
        found |= {last_name(module, node.value) for node in module.nodes(ast.Attribute) if node.attr == "__file__"}
        return found | {"" for _ in module.scopes.module.reads.get("__file__", ())}

    def takes(self, name: str) -> bool:
        return f".{name}" in self.code or any(record.name in (name, "*") for record in self.imports)

    def parsed(self) -> Module:
        return self._own or parsed(Source(self.code))


def summarise(path: Path, text: str) -> Summary:
    """The summary keeps the text and not the tree, which is many times larger."""
    is_code = path.suffix in CODE_SUFFIXES
    try:
        if is_code or (path.suffix not in (*CONFIG_SUFFIXES, *PROSE_SUFFIXES) and _IMPORT_LINE.search(text)):
            code = notebook_program(text).source.text if path.suffix == ".ipynb" else text
            return Summary(code) if is_parsed(code) else Summary(code).prepared()
    except (ParseError, RecursionError):
        if is_code or re.match(r"#!.*(python|uv run)", text):
            return Summary.without_code(is_readable=False)
    found = [each for number, line in enumerate(Source(text).lines, 1) for each in text_references(line, number)]
    summary = Summary.without_code(embedded_references(doctest_program(text)) + found if ">>>" in text else found)
    summary.examples = _examples(text)
    return summary


def _examples(text: str) -> list[frozenset[str]]:
    return [frozenset(WORD.findall(line)) for line in re.findall(r">>>(.*)", text)]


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


def _attributes(module: Module) -> dict[str, int]:
    found: dict[str, int] = {}
    for node in module.nodes(ast.Attribute):
        if node.attr not in found and isinstance(node.ctx, ast.Load):
            root, attributes = chain(node)
            is_own_member = getattr(root, "id", "") in ("self", "cls") and len(attributes) == 1
            if not is_own_member and not known.is_standard(qualified(module, root) or "."):
                found[node.attr] = node.lineno
    fields = {name: node.lineno for node, text in module.strings if "{" in text for name in FORMAT_FIELD.findall(text)}
    return fields | _string_arguments(module, "getattr|hasattr|attrgetter") | found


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


def _subclass_listings(module: Module) -> dict[str, int]:
    found = {}
    for node in (node for node in module.nodes(ast.Attribute) if node.attr == "__subclasses__"):
        name = last_name(module, node.value)
        classes = (around.name for around in module.ancestry(node) if isinstance(around, ast.ClassDef))
        found[next(classes, "") if name in ("cls", "__class__") else name * name[:1].isupper()] = node.lineno
    return found
