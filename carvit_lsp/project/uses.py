"""Who else in the project needs a module-level name."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ..analysis.exports import star_gives
from ..core.evidence import Evidence
from .index import STAR, Index
from .layout import PYTHON_SUFFIXES, Location, location_of
from .namespaces import Namespaces
from .references import ANY, OWN, Reference

_WORDING = {"import": "imports it from", "string": "names it by string in"}
_LOADER_WORDS = (
    "import_module",
    "__import__",
    "modules",
    "module_from_spec",
    "load_module",
    "load_source",
    "run_path",
    "run_module",
)


class Uses:
    """The search for one name of one module."""

    def __init__(self, index: Index, namespaces: Namespaces, file: Path, name: str) -> None:
        self.index = index
        self.namespaces = namespaces
        self.file = file
        self.name = name
        self.home = location_of(file)

    @cached_property
    def holders(self) -> list[Location]:
        """The module, and each module that has the name only through a star import of it."""
        found = [location_of(name) for name in self.index.names_of(self.file)]
        for holder in found:
            if not star_gives(self.index.summary_at(holder).exports, self.name):
                continue
            for file in self.index.mentioning(STAR):
                location = location_of(file)
                is_near = self.index.mentions(file, holder[-1]) or file.parts[: len(holder)] == holder
                if is_near and location not in found and file.suffix in PYTHON_SUFFIXES:
                    lines = [
                        star.line
                        for star in self.index.summary(file).stars
                        if holder in self.index.layout.modules(star.level, star.module, file)
                    ]
                    if lines and not self._has_it_anyway(file, max(lines)):
                        found.append(location)
        return found

    def evidence(self) -> Iterator[Evidence]:
        """Certain uses first."""
        files = self._concerned()
        named = [file for file in files if self.index.mentions(file, self.name)]
        for file in named:
            for reference in self.index.summary(file).references:
                if self._reads_it(reference, file):
                    what = _WORDING.get(reference.how, "reads it from") + " this module"
                    if reference.path.level == OWN:
                        what = "gets it from this module through a star import"
                    yield Evidence(self.index.name(file), reference.line, what, is_certain=True)
        for file in named:
            if not self.index.summary(file).is_readable:
                yield Evidence(self.index.name(file), 1, "mentions it, and cannot be parsed")
        for holder in self.holders[1:]:
            if (line := self.index.summary_at(holder).looks.get("globals")) and (path := self.index.file_at(holder)):
                yield Evidence(self.index.name(path), line, "looks through what it star-imports from this module")
        for file in self.index.running(self.file):
            if self.index.mentions(file, self.name):
                yield Evidence(self.index.name(file), 0, "gets this file's names with `%run`, and mentions it")
        yield from self._indirect(files)
        yield from self._through_computed_imports()

    def _reads_it(self, reference: Reference, file: Path) -> bool:
        path = reference.path
        if self.name not in path.parts[path.imported :] or (file == self.file and path.level == OWN):
            return False
        slots, _ = self.namespaces.follow(path, file)
        return any(name == self.name and location in self.holders for location, name in slots)

    def _indirect(self, files: list[Path]) -> Iterator[Evidence]:
        """The module object itself is searched, or handed to code that reads such an attribute from something."""
        for file in files:
            for reference in self.index.summary(file).references:
                if reference.how not in ("value", "lookup") or reference.path.parts[-1:] == (ANY,):
                    continue
                if self._handles.isdisjoint(reference.path.parts[-1:]):
                    continue
                if self.namespaces.follow(reference.path, file)[1].isdisjoint(self.holders):
                    continue
                if reference.how == "lookup" or self.index.summary(file).lists_attributes:
                    yield Evidence(self.index.name(file), reference.line, "looks up this module's names at run time")
                elif reader := self._loose_reader:
                    what = f"hands this module on, and {reader}"
                    yield Evidence(self.index.name(file), reference.line, what)

    @cached_property
    def _loose_reader(self) -> Evidence | None:
        for file in self.index.mentioning(self.name):
            if line := self.index.summary(file).attributes.get(self.name):
                return Evidence(self.index.name(file), line, f"reads `.{self.name}` from some object")
        return None

    def _through_computed_imports(self) -> Iterator[Evidence]:
        """Code that loads a module by a name that it computes, or keeps in a table."""
        for file in self.index.mentioning(*_LOADER_WORDS):
            if not any(self.index.mentions(file, word) for word in (self.name, *self.home[-2:])):
                continue
            summary = self.index.summary(file)
            lines = [reference.line for reference in summary.references if self._may_be_computed(reference)]
            if self.home[-1] in summary.strings and file != self.file:
                lines += filter(None, (summary.strings.get(self.name), summary.attributes.get(self.name)))
            for line in lines:
                yield Evidence(self.index.name(file), line, "may read it from a module that is chosen at run time")

    def _may_be_computed(self, reference: Reference) -> bool:
        parts = reference.path.parts
        if ANY not in parts:
            return False
        package, attributes = parts[: parts.index(ANY)], parts[parts.index(ANY) + 1 :]
        if package and package[-1] not in self.home[:-1]:
            return False
        is_searched = bool(package) and package[-1] == self.home[-2] and not attributes and reference.how == "lookup"
        return is_searched or attributes[:1] == (self.name,)

    @cached_property
    def _handles(self) -> set[str]:
        """Every name under which a holder is known."""
        handles = [holder[-1] for holder in self.holders]
        for handle in handles:
            for file in self.index.mentioning(handle):
                for name, bindings in self.index.summary(file).globals.items():
                    paths = (path for binding in bindings for path in binding.paths if path.parts[-1:] == (handle,))
                    if name not in handles and next(paths, None):
                        handles.append(name)
        return set(handles)

    def _concerned(self) -> list[Path]:
        near = {file for holder in self.holders for file in self._near(holder)}
        own = {file for holder in self.holders for file in self.index.layout.files.get(holder, ())}
        return sorted(near | own | set(self.index.mentioning(*self._handles)))

    def _near(self, holder: Location) -> list[Path]:
        """The files that can import the module: by its name or, from inside a package, by dots alone."""
        inside = []
        if holder in self.index.layout.packages:
            inside = [file for file in self.index.mentioning("from") if file.parts[: len(holder)] == holder]
        return self.index.mentioning(holder[-1]) + inside

    def _has_it_anyway(self, file: Path, star_line: int) -> bool:
        """Whether the star importer would end up with the same value, in time, if this module lacked the name."""
        slot = (self.home, self.name)
        others = self.namespaces.providers((location_of(file), self.name), without=slot)
        if not others:
            return False
        here = [origin for _, origin in self.namespaces.providers(slot)[-1:]]
        summary = self.index.summary(file)
        reads = (
            r.line for r in summary.references if r.at_import and r.path.level == OWN and r.path.parts[0] == self.name
        )
        first_read = min(reads, default=None)
        earlier = [origin for line, origin in others if line < star_line]
        later = [line for line, _ in others if line > star_line]
        if any(not binding.is_certain for binding in summary.globals.get(self.name, [])):
            return False
        return bool(earlier and earlier[-1:] == here) or bool(later and (first_read is None or later[0] < first_read))
