"""Plays through what Python would load, with and without some imports, and says what would differ."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from .. import known
from ..analysis.effects import Effect
from ..analysis.imports import Import
from ..evidence import Evidence
from .index import Index
from .layout import Location, location_of
from .namespaces import Namespaces
from .references import OWN, Reference
from .traits import Traits

Target = Location | str
"""A module of the project, or the dotted name of one outside it."""


@dataclass(frozen=True, slots=True)
class _Load:
    line: int
    record: Import
    targets: tuple[Target, ...]


@dataclass(frozen=True, slots=True)
class _Need:
    """Code that runs at import reads `name` from a project module. `*` is all that it has so far."""

    line: int
    location: Location
    name: str


@dataclass(frozen=True, slots=True)
class _Event:
    """An effect, or with no `effect` just a point in time: a module has loaded, or a line of the edited one ran."""

    target: Target
    line: int = 0
    effect: Effect | None = None


_Step = _Load | _Need | Effect


class Loading:
    def __init__(self, index: Index, traits: Traits, file: Path, effect_imports: tuple[str, ...]) -> None:
        self.index = index
        self.traits = traits
        self.file = file
        self.home = location_of(file)
        self.effect_imports = effect_imports

    def differences(
        self, dropped: Collection[Import], later: Collection[Import], busy: Collection[int]
    ) -> Iterator[Evidence]:
        """`later` are the imports that run after the module has loaded; on `busy` lines the module runs other code."""
        loads = [step for step in self.steps(self.file) if isinstance(step, _Load)]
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
                    _Run(self, skipped, dropped, takes_branches, busy).play(entry, later) for skipped in ((), dropped)
                )
                yield from self._early_reads(before, after)
                if entry == self.home:
                    yield from self._changed_effects(before, after)
                    yield from self._lost_submodules([t for t in before.progress if t not in after.progress], dropped)

    def steps(self, file: Path) -> list[_Step]:
        memo = self.index.memo(file)
        if "steps" not in memo:
            summary = self.index.summary(file)
            steps: list[_Step] = [_Load(r.line, r, self._targets(r, file)) for r in summary.imports]
            for record in summary.stars:
                sources = self.index.layout.modules(record.level, record.module, file)
                steps += [_Need(record.line, source, "*") for source in sources[:1]]
            steps += [need for r in summary.references if r.at_import for need in self._needs(r, file)]
            steps += summary.effects if summary.is_readable else [Effect(1, "cannot be parsed")]
            memo["steps"] = sorted(steps, key=lambda step: step.line)
        return cast(list[_Step], memo["steps"])

    def _targets(self, record: Import, file: Path) -> tuple[Target, ...]:
        layout = self.index.layout
        for parts in (record.parts, record.module):
            for module in layout.modules(record.level, parts, file)[:1]:
                return (*layout.ancestors(module), module)
        if record.level:
            return (record.dotted,)
        names = known.prefixes(record.module)
        is_submodule = known.listed("lazy-submodules", record.dotted) or self.acts(record.dotted)
        is_unknown = record.name and not known.is_standard(record.dotted) and record.name.islower()
        return (*names, record.dotted) if is_submodule or is_unknown else tuple(names)

    def _needs(self, reference: Reference, file: Path) -> Iterator[_Need]:
        path, layout = reference.path, self.index.layout
        if path.level == OWN:
            return
        starts, rest = layout.start(path.level, path.parts, file)
        for location in starts[:1]:
            for position, part in enumerate(rest, len(path.parts) - len(rest)):
                if position >= path.imported and location in layout:
                    yield _Need(reference.line, location, part)
                location = (*location, part)

    def acts(self, module: str) -> bool:
        return known.listed("effect-imports", module, self.effect_imports) and not module.startswith("__future__")

    def _early_reads(self, before: "_Run", after: "_Run") -> Iterator[Evidence]:
        for file, need, _ in sorted(after.early - before.early, key=repr):
            name = "names" if need.name == "*" else f"`{need.name}`"
            yield Evidence(self.index.name(file), need.line, f"would ask `{need.location[-1]}` for {name} too early")

    def _changed_effects(self, before: "_Run", after: "_Run") -> Iterator[Evidence]:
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

    def _describe(self, event: _Event, consequence: str) -> Iterator[Evidence]:
        if isinstance(event.target, str):
            if self.acts(event.target):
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


class _Run:
    """One imagined import of a module. The `forced` imports run even if they are conditional."""

    def __init__(
        self,
        loading: Loading,
        skipped: Collection[Import],
        forced: Collection[Import],
        takes_branches: bool,
        busy: Collection[int],
    ) -> None:
        self.loading = loading
        self.skipped = skipped
        self.forced = forced
        self.takes_branches = takes_branches
        self.busy = busy
        self.progress: dict[Target, int | None] = {}
        """The line that each module has reached; None once it has loaded."""
        self.events: dict[_Event, None] = {}
        self.early: set[tuple[Path, _Need, int | None]] = set()

    def play(self, entry: Location, later: Collection[Import]) -> "_Run":
        for package in (*self.loading.index.layout.ancestors(entry), entry):
            self._load(package)
        for step in self.loading.steps(self.loading.file):
            if isinstance(step, _Load) and step.record in later and step.record not in self.skipped:
                self._mark(step.line)
                for target in step.targets:
                    self._load(target)
        return self

    def _load(self, first: Target) -> None:
        """Depth first, on an explicit stack: import chains can be longer than Python's recursion limit."""
        stack = [self._run(first)]
        while stack:
            if (target := next(stack[-1], None)) is None:
                stack.pop()
            elif target not in self.progress:
                stack.append(self._run(target))

    def _run(self, target: Target) -> Iterator[Target]:
        if target in self.progress:
            return
        self.progress[target] = 0
        file = self.loading.index.file_at(target) if isinstance(target, tuple) else None
        is_home = target == self.loading.home
        for step in self.loading.steps(self.loading.file if is_home else file) if file else ():
            self.progress[target] = step.line
            if isinstance(step, Effect):
                self.events[_Event(target, step.line, step)] = None
            elif isinstance(step, _Need):
                if file and not (is_home and any(r.line == step.line and r.name == step.name for r in self.skipped)):
                    self._check(file, step)
            elif self._runs(step.record, is_home):
                if is_home:
                    self._mark(step.line)
                yield from step.targets
        self.progress[target] = None
        if not isinstance(target, str) or not known.is_standard(target) or self.loading.acts(target):
            self.events[_Event(target)] = None

    def _runs(self, record: Import, is_home: bool) -> bool:
        if is_home and record in self.skipped:
            return False
        if record.when == "maybe":
            return record in self.forced if is_home else self.takes_branches
        return record.when == "always"

    def _mark(self, line: int) -> None:
        """Notes the other code that the edited module ran before an import on this line."""
        if passed := [busy for busy in self.busy if busy < line]:
            self.events[_Event(self.loading.home, max(passed))] = None

    def _check(self, file: Path, need: _Need) -> None:
        index, reached = self.loading.index, self.progress.get(need.location)
        submodule = (*need.location, need.name)
        summary = index.summary_at(need.location)
        bound = [binding.line for binding in summary.globals.get(need.name, [])]
        if submodule in index.layout and not bound:
            if submodule not in self.progress:
                self.early.add((file, need, None))
        elif reached is not None and not any(line < reached for line in bound):
            # A name that may come from a star import is there or not depending on how far the module has got.
            self.early.add((file, need, None if bound else reached))


def _loads_with_its_package(module: str) -> bool:
    return known.is_standard(module) and not known.listed("lazy-submodules", module)
