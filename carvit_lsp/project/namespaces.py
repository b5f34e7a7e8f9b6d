"""Follows dotted paths through packages, re-exports, aliases and star imports."""

from collections.abc import Iterator
from pathlib import Path

from ..analysis.exports import star_gives
from ..analysis.imports import Import
from .index import Index
from .layout import Location, location_of
from .references import OWN, DottedPath

Slot = tuple[Location, str]
"""A name in a module's namespace."""

Origin = Slot | str
"""Where a value is defined: a slot of the project, or a dotted name outside it."""


class Namespaces:
    """Its answers are remembered, so it lasts no longer than one state of the index."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._modules: dict[Slot, set[Location]] = {}

    def follow(self, path: DottedPath, file: Path) -> tuple[list[Slot], set[Location]]:
        """The slots that reading the path looks into, and the modules that it may end at."""
        layout = self.index.layout
        starts, rest = (
            ([location_of(file)], path.parts) if path.level == OWN else layout.start(path.level, path.parts, file)
        )
        current, slots = set(starts), []
        for position, part in enumerate(rest, len(path.parts) - len(rest)):
            if position < path.imported:
                current = {(*location, part) for location in current if (*location, part) in layout}
            else:
                slots += [(location, part) for location in current]
                current = {module for location in current for module in self.modules_in((location, part))}
        return slots, current

    def modules_in(self, slot: Slot) -> set[Location]:
        """The project's modules that the slot may hold."""
        if slot not in self._modules:
            location, name = slot
            self._modules[slot] = found = {(*location, name)} if (*location, name) in self.index.layout else set()
            if file := self.index.file_at(location):
                for binding in self.index.summary(file).globals.get(name, []):
                    for path in binding.paths:
                        found |= self.follow(path, file)[1]
                for _, source in self.stars_giving(location, name):
                    found |= self.modules_in((source, name))
        return self._modules[slot]

    def stars_giving(self, location: Location, name: str) -> Iterator[tuple[Import, Location]]:
        """The module's star imports that would pass the name on, if their source has it."""
        if file := self.index.file_at(location):
            for star in self.index.summary(file).stars:
                for source in self.index.layout.modules(star.level, star.module, file):
                    if star_gives(self.index.summary_at(source).exports, name):
                        yield star, source

    def providers(
        self, slot: Slot, without: Slot | None = None, seen: set[Slot] | None = None
    ) -> list[tuple[int, Origin]]:
        """The lines that are certain to bind the slot even if `without` is emptied, each with what it binds."""
        seen = set() if seen is None else seen
        location, name = slot
        file = self.index.file_at(location)
        if slot == without or slot in seen or file is None:
            return []
        seen.add(slot)
        found: list[tuple[int, Origin]] = []
        for binding in self.index.summary(file).globals.get(name, []):
            origin = self._origin(binding.paths[0], file, without, seen) if binding.paths else slot
            if binding.is_certain and origin:
                found.append((binding.line, origin))
        for star, source in self.stars_giving(location, name):
            declared = self.index.summary_at(source).exports
            if star.when == "always" and (declared is None or name in declared.names):
                found += [(star.line, origin) for _, origin in self.providers((source, name), without, seen)[-1:]]
        return sorted(found, key=lambda provider: provider[0])

    def _origin(self, path: DottedPath, file: Path, without: Slot | None, seen: set[Slot]) -> Origin | None:
        slots, modules = self.follow(path, file)
        if without in slots:
            return None
        if modules:
            return min(modules), ""
        if not slots:
            return "." * path.level + ".".join(path.parts)
        onward = self.providers(slots[-1], without, set(seen))
        return onward[-1][1] if onward else slots[-1]

    def star_names(self, location: Location, seen: frozenset[Location] = frozenset()) -> list[str] | None:
        """What `from module import *` gives, if that can be known."""
        file = self.index.file_at(location)
        if file is None or location in seen or not (summary := self.index.summary(file)).is_readable:
            return None
        if summary.exports:
            return sorted(summary.exports.names) if summary.exports.is_complete else None
        public = {name: bindings for name, bindings in summary.globals.items() if not name.startswith("_")}
        if "globals" in summary.looks or not all(any(b.is_certain for b in found) for found in public.values()):
            return None
        names = list(public)
        for record in summary.imports:
            sources = self.index.layout.modules(record.level, record.module, file)
            if record.name == "*":
                is_plain = sources and record.when == "always"
                given = self.star_names(sources[0], seen | {location}) if is_plain else None
                if given is None:
                    return None
                names += given
            if record.when == "always":  # Loading a submodule binds its name in the package.
                inside = [source for source in sources if source[: len(location)] == location and source != location]
                names += [source[len(location)] for source in inside if not source[len(location)].startswith("_")]
        return list(dict.fromkeys(names))
