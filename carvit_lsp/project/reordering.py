"""Compares what Python would load with a module's imports in two orders."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ..analysis.imports import Import
from ..core.evidence import Evidence
from ..core.source import Source
from .import_simulation import ImportSimulation
from .layout import Location
from .loading import Importer
from .steps import Load

_Early = dict[tuple[int, Path, Location, str, object], int]
"""Reads of a module that has not finished loading, in each simulation, with their lines."""


class Reordering(Importer):
    def differences(self, moved: Collection[Import], after: Source) -> Iterator[Evidence]:
        loads = [step for step in self.steps.of(self.file) if isinstance(step, Load)]
        targets = (target for load in loads if load.record in moved for target in load.targets)
        entries = self._entries([self.home, *(target for target in targets if isinstance(target, tuple))])
        # Each import leaves a mark just before its line, which tells whose effects follow.
        marks, lines = [load.line - 1 or -1 for load in loads], {record.line for record in moved}
        for takes_branches in (True, False):
            yield from self._effects(self._played(self.home, takes_branches, marks), lines)
        old = self._early_reads(entries)
        with self.index.showing(self.file, after.text):
            new = self._early_reads(entries)
        for key in sorted(old.keys() | new.keys(), key=repr):
            _, file, location, name, reached = key
            if (key in old) != (key in new) or (location == self.home and reached):
                what = f"asks `{location[-1]}` for {'names' if name == '*' else f'`{name}`'} while that is loading"
                yield Evidence(self.index.name(file), (new | old)[key], what)

    def _entries(self, modules: list[Location]) -> list[Location]:
        """To import a module that its top package loads anyway is to import that package."""
        tops = {module: (*self.index.layout.ancestors(module), module)[0] for module in modules}
        loaded = {top: self._played(top, takes_branches=False).progress for top in set(tops.values())}
        return list(dict.fromkeys(top if module in loaded[top] else module for module, top in tops.items()))

    def _played(self, entry: Location, takes_branches: bool, marks: Collection[int] = ()) -> ImportSimulation:
        own = [step.record for step in self.steps.of(self.file) if isinstance(step, Load)]
        later = [record for record in own if record.when == "later" and takes_branches]
        return ImportSimulation(self.steps, self.file, (), own if takes_branches else (), takes_branches, marks).play(
            entry, later
        )

    def _effects(self, played: ImportSimulation, lines: Collection[int]) -> Iterator[Evidence]:
        line = 0
        for event in played.events:
            if event.target == self.home:
                line = 0 if event.effect or not event.line else max(1, event.line + 1)
            elif line not in lines:
                continue
            elif isinstance(event.target, str):
                if self.steps.acts(event.target):
                    yield Evidence(event.target, 0, "is imported for its effect")
            elif (
                event.effect and (file := self.index.file_at(event.target)) and self.traits.is_real(event.effect, file)
            ):
                yield Evidence(self.index.name(file), event.line, f"{event.effect.text} on import")

    def _early_reads(self, entries: list[Location]) -> _Early:
        plays = (self._played(entry, takes_branches) for entry in entries for takes_branches in (True, False))
        return {
            (
                number,
                file,
                need.location,
                need.name,
                bool(reached) if need.location == self.home else reached,
            ): need.line
            for number, played in enumerate(plays)
            for file, need, reached in played.early
        }
