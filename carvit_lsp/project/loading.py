"""Compares what Python would load with and without some imports."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ..analysis import known
from ..analysis.imports import Import
from ..core.evidence import Evidence
from .import_simulation import Event, ImportSimulation
from .index import Index
from .layout import location_of
from .namespaces import Namespaces
from .steps import Load, Steps, Target
from .traits import Traits


class Importer:
    """The module whose imports are played through."""

    def __init__(self, index: Index, traits: Traits, file: Path, effect_imports: tuple[str, ...]) -> None:
        self.index = index
        self.traits = traits
        self.file = file
        self.home = location_of(file)
        self.steps = Steps(index, effect_imports)


class Loading(Importer):
    def differences(
        self, dropped: Collection[Import], later: Collection[Import], busy: Collection[int]
    ) -> Iterator[Evidence]:
        """`later` are the imports that run after the module has loaded; on `busy` lines the module runs other code."""
        loads = [step for step in self.steps.of(self.file) if isinstance(step, Load)]
        kept = [load for load in loads if load.record not in dropped and load.record.when == "always"]
        gone = [load for load in loads if load.record in dropped and load.record.when != "never"]
        first: list[Target] = []
        for load in gone:
            ahead = [
                k
                for k in kept
                if (k.line, k.record.column) < (load.line, load.record.column)
                or (k.record.statement == load.record.statement and k.record.name)
            ]
            loaded = {*self.index.layout.ancestors(self.home), self.home, *(t for k in ahead for t in k.targets)}
            first += [target for target in load.targets if target not in loaded]
        if not first:
            return
        entries = [self.home, *(target for target in first if isinstance(target, tuple))]
        if all(isinstance(target, str) for target in first):
            still = {
                t for load in loads if load.record not in dropped and load.record.when == "always" for t in load.targets
            }
            yield from self._lost_submodules([target for target in first if target not in still], dropped)
            return
        for entry in dict.fromkeys(entries):
            for takes_branches in (True, False):
                before, after = (
                    ImportSimulation(self.steps, self.file, skipped, dropped, takes_branches, busy).play(entry, later)
                    for skipped in ((), dropped)
                )
                yield from self._early_reads(before, after)
                if entry == self.home:
                    yield from self._changed_effects(before, after)
                    yield from self._lost_submodules([t for t in before.progress if t not in after.progress], dropped)

    def _early_reads(self, before: ImportSimulation, after: ImportSimulation) -> Iterator[Evidence]:
        for file, need, _ in sorted(after.early - before.early, key=repr):
            name = "names" if need.name == "*" else f"`{need.name}`"
            yield Evidence(self.index.name(file), need.line, f"would ask `{need.location[-1]}` for {name} too early")

    def _changed_effects(self, before: ImportSimulation, after: ImportSimulation) -> Iterator[Evidence]:
        position = {event: number for number, event in enumerate(after.events)}
        common = {event: None for event in before.events if event in position}
        rank = {event: number for number, event in enumerate(sorted(common, key=position.__getitem__))}
        seen, latest = 0, -1
        for event in before.events:
            is_moved = event in rank and not (rank[event] == seen and latest < seen)
            if event in rank:
                seen, latest = seen + 1, max(latest, rank[event])
            if event not in rank or is_moved:
                yield from self._describe(event, "would run at another time" if is_moved else "would no longer run")

    def _describe(self, event: Event, consequence: str) -> Iterator[Evidence]:
        if isinstance(event.target, str):
            if self.steps.acts(event.target):
                yield Evidence(event.target, 0, f"is imported for its effect, and {consequence}")
        elif event.effect and (file := self.index.file_at(event.target)) and file != self.file:
            if self.traits.is_real(event.effect, file):
                yield Evidence(self.index.name(file), event.line, f"{event.effect.text} on import, which {consequence}")

    def _lost_submodules(self, lost: list[Target], dropped: Collection[Import]) -> Iterator[Evidence]:
        """Code that reads `package.sub` as an attribute without importing it, or asks whether it is loaded."""
        namespaces = Namespaces(self.index)
        for target in lost:
            parts = tuple(target.split(".")) if isinstance(target, str) else target
            for file in self.index.mentioning("modules"):
                if self.index.mentions(file, parts[-1]) and (
                    line := self.index.summary(file).asks_if_loaded.get(parts[-1])
                ):
                    yield Evidence(self.index.name(file), line, f"looks for `{parts[-1]}` in `sys.modules`")
            if isinstance(target, str) and (len(parts) < 2 or _loads_with_its_package(target)):
                continue
            if isinstance(target, tuple) and target[-1] in self.index.summary_at(target[:-1]).globals:
                continue
            # In `from library import name`, the name is seldom a submodule, so only the edited file is held to it.
            is_guess = isinstance(target, str) and any(r.name and r.parts == parts for r in dropped)
            for file in (
                [self.file] if is_guess and not known.is_standard(parts[0]) else self.index.mentioning(parts[-1])
            ):
                summary = self.index.summary(file)
                kept = (record for record in summary.imports if file != self.file or record not in dropped)
                if any(parts[-1] in record.parts and record.when != "never" for record in kept):
                    continue
                for reference in summary.references:
                    path = reference.path
                    if parts[-1] not in path.parts[path.imported :] or reference.how in ("import", "string"):
                        continue
                    if path.parts[: len(parts)] == parts or (
                        isinstance(target, tuple) and (target[:-1], target[-1]) in namespaces.follow(path, file)[0]
                    ):
                        what = f"reads `{'.'.join(parts[-2:])}`, which this import loads"
                        yield Evidence(self.index.name(file), reference.line, what)


def _loads_with_its_package(module: str) -> bool:
    return known.is_standard(module) and not known.listed("lazy-submodules", module)
