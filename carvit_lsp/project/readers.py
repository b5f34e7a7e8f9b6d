"""Code that takes a module's text, or a definition's annotations or docstring, as data."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from ..analysis.following import End
from ..analysis.module import Module
from ..analysis.names import is_test_file, last_name, qualified
from ..core.evidence import READS_COMMENTS, Evidence
from .escapes import Trail
from .index import Index
from .layout import location_of
from .probing import importers

_OPENING = frozenset({"open", "read_text", "read_bytes", "getsource", "getsourcelines", "getline", "getlines"})
_ANNOTATION_READERS = ("__annotations__", "get_type_hints", "get_annotations", "resolve_types", "help", "render_doc")
_GIVES_ANNOTATIONS_AS = {
    **dict.fromkeys(("fields", "fields_dict", "__dataclass_fields__"), ("type",)),
    **dict.fromkeys(("signature", "getfullargspec"), ("annotation", "return_annotation", "annotations")),
}
"""These count only in a file that also reads one of those attributes."""
_DOCSTRING_READERS = ("__doc__", "help", "render_doc")


def source_reader(index: Index, file: Path) -> Evidence | None:
    """Follows the file's name, and `__file__`, to a call that reads a file."""
    home, trail = location_of(file), Trail(index)
    candidates = dict.fromkeys([file, *index.mentioning(file.stem, home[-1], "glob", "rglob")])
    for other in (
        path
        for path in candidates
        if path.suffix == ".py" and (path == file or index.mentions(path, "py") or index.mentions(path, "__file__"))
    ):
        wanted = {file.name, home[-1], *[""] * (other == file)}
        if any(name in wanted or "*" in name for name in index.summary(other).files_named):
            module = trail.module(other)
            for end in trail.ends("text", module, _naming(index, module, other, file)):
                if end.name in _OPENING and end.kind in ("read", "handed") and not _is_written(end):
                    return trail.evidence(
                        end, READS_COMMENTS if _takes_only_comments(end) else "reads this file as text"
                    )
    for other, _ in importers(index, home) if index.mentions(file, "logging") or index.mentions(file, "log") else ():
        if is_test_file(other) and index.mentions(other, "lineno") and index.mentions(other, "caplog"):
            return Evidence(index.name(other), 0, "tests the line numbers in this module's logs")
    return None


def annotation_reader(index: Index, file: Path, line: int) -> Evidence | None:
    """For the definition, or at 0 the module, whose annotations are about to change."""
    for end, evidence in _handed_on(index, file, line, (*_ANNOTATION_READERS, *_GIVES_ANNOTATIONS_AS)):
        attributes = {node.attr for node in end.module.nodes(ast.Attribute)}
        is_shown = end.name == "signature" and isinstance(
            end.module.parent(end.node), (ast.Call, ast.FormattedValue, ast.BinOp)
        )
        if (
            is_shown
            or end.name in _ANNOTATION_READERS
            or attributes & set(_GIVES_ANNOTATIONS_AS.get(end.name, attributes))
        ):
            return Evidence(evidence.path, evidence.line, f"{evidence.what} its annotations")
    return _shown_in_a_doctest(index, file, line, (*_ANNOTATION_READERS, *_GIVES_ANNOTATIONS_AS))


def docstring_reader(index: Index, file: Path, line: int) -> Evidence | None:
    for end, evidence in _handed_on(index, file, line, _DOCSTRING_READERS):
        is_copied = any(
            last_name(end.module, t) == "__doc__" for t in getattr(end.module.parent(end.node), "targets", ())
        )
        if not is_copied:
            return Evidence(evidence.path, evidence.line, f"{evidence.what} it")
    return _shown_in_a_doctest(index, file, line, _DOCSTRING_READERS)


def value_use(index: Index, alias: str) -> Evidence | None:
    """A `typing` alias that stands outside an annotation, and not in the definition of another alias."""
    for file in filter(index.is_python, index.mentioning(alias)):
        if line := index.summary(file).typing_values.get(alias):
            return Evidence(index.name(file), line, f"uses `{alias}` as a value")
    return None


def _handed_on(index: Index, file: Path, line: int, readers: tuple[str, ...]) -> Iterator[tuple[End, Evidence]]:
    """The places where one of the `readers` gets the definition, or an instance or subclass of it."""
    if not any(map(index.is_python, index.mentioning(*readers))):
        return
    module = (trail := Trail(index)).module(file)
    starts: list[ast.AST] = [node for node in (*module.functions, *module.nodes(ast.ClassDef)) if node.lineno == line]
    if not line:
        own = (End("read", module, node, node.id) for node in module.nodes(ast.Name) if node.id in readers)
        yield from ((end, trail.evidence(end, "reads")) for end in own)
    for definition in [node for node in starts if isinstance(node, ast.ClassDef)]:
        starts += _receivers(trail, index, module, definition)
    for start in starts:
        for end in trail.ends("definition", trail.home_of(start), [start]):
            if end.name in readers or (end.kind == "lost" and _has_a_general_reader(index, readers)):
                yield end, trail.evidence(end, "reads" if end.name else "passes it on to code that may read")


def _shown_in_a_doctest(index: Index, file: Path, line: int, readers: tuple[str, ...]) -> Evidence | None:
    module = index.summary(file).parsed()
    for name in (node.name for node in (*module.functions, *module.nodes(ast.ClassDef)) if node.lineno == line):
        for other in index.mentioning(name):
            examples = index.summary(other).examples if any(index.mentions(other, word) for word in readers) else ()
            if any(name in words and not words.isdisjoint(readers) for words in examples):
                return Evidence(index.name(other), 0, f"inspects `{name}` in a doctest")
    return None


def _receivers(trail: Trail, index: Index, module: Module, definition: ast.ClassDef) -> Iterator[ast.AST]:
    """Each `self` and `cls` in the class, its bases and its metaclass, and the namespace that a metaclass gets."""
    family, names = [(module, definition)], {definition.name}
    for home, member in family:
        for function in (node for node in member.body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))):
            for parameter in function.args.args[:1] + function.args.args[3:4] * (
                function.name in ("__new__", "__init__")
            ):
                scope = home.scopes.opened_by[function]
                yield from (read.node for read in scope.reads.get(parameter.arg, []))
        for name in (
            last_name(home, base) for base in (*member.bases, *(keyword.value for keyword in member.keywords))
        ):
            for other in map(trail.module, filter(index.is_python, index.defining(name))) if name not in names else ():
                family += [(other, node) for node in other.nodes(ast.ClassDef) if node.name == name]
            names.add(name)


def _has_a_general_reader(index: Index, readers: tuple[str, ...]) -> bool:
    """One whose subject is a variable, and so may be anything."""
    for file in filter(index.is_python, index.mentioning(*readers)):
        module = index.summary(file).parsed()
        subjects = [node.value for node in module.nodes(ast.Attribute) if node.attr in readers]
        subjects += [
            call.args[0] for call in module.nodes(ast.Call) if call.args and last_name(module, call) in readers
        ]
        names = (node for subject in subjects for node in ast.walk(subject) if isinstance(node, ast.Name))
        if any(
            b.scope.kind == "function" and b.name not in ("self", "cls") for n in names for b in module.bindings_of(n)
        ):
            return True
    return False


def _naming(index: Index, module: Module, other: Path, file: Path) -> Iterator[ast.AST]:
    for node, text in module.strings:
        parts = tuple(part for part in text.replace("\\", "/").split("/") if part not in ("", ".", ".."))
        if parts and file.parts[-len(parts) :] == parts and not _is_another_one(index, other, file, parts):
            yield node
        elif "*" in text and text.endswith(".py") and other != file and parts and file.match("/".join(parts)):
            # Code that goes through all the modules is most often a check of their style. A digest sees every change.
            if text.removesuffix(".py").strip("*/") or index.mentions(other, "hashlib"):
                yield node
    yield from (
        node for node in module.nodes(ast.Name) if node.id == "__file__" and other == file and _is_whole(module, node)
    )
    for read in (node for node in module.nodes(ast.Attribute) if node.attr == "__file__"):
        if (qualified(module, read.value) or "").rpartition(".")[2] == location_of(file)[-1] and _is_whole(
            module, read
        ):
            yield read


def _is_another_one(index: Index, reader: Path, file: Path, parts: tuple[str, ...]) -> bool:
    """Of several files with that name, the reader means one beside it or in a folder that it names."""
    place = file.parts[: -len(parts)]
    is_meant = place == reader.parts[: len(place)] or index.mentions(reader, place[-1])
    return not is_meant and sum(path.name == file.name for paths in index.layout.files.values() for path in paths) > 1


def _is_whole(module: Module, node: ast.AST) -> bool:
    """A path that has more joined to it, as in `join(__file__, "..", "data")`, is another file's."""
    parent = module.parent(node)
    return not isinstance(parent, ast.BinOp) and not (
        isinstance(parent, ast.Call) and last_name(module, parent) == "join"
    )


def _takes_only_comments(end: End) -> bool:
    """Whether the opened file goes nowhere but into comprehensions that keep its `COMMENT` tokens."""
    module = end.module
    target = getattr(module.parent(end.node), "optional_vars", None)
    if not isinstance(target, ast.Name):
        return False
    scope, name = module.variable(target)
    clauses = [
        next((node for node in module.ancestry(read.node) if isinstance(node, ast.comprehension)), None)
        for read in scope.reads.get(name, [])
    ]
    tests = (clause and clause.ifs and ast.unparse(clause.ifs[0]) for clause in clauses)
    return bool(clauses) and all(test and re.fullmatch(r"\S+ == (tokenize\.)?COMMENT", test) for test in tests)


def _is_written(end: End) -> bool:
    modes = (getattr(argument, "value", None) for argument in getattr(end.node, "args", [])[1:2])
    return any(isinstance(mode, str) and mode[:1] in "wax" for mode in modes)
