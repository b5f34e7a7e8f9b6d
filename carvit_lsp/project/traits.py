"""Asks what a function or class does, knowing only its last name. Every definition of that name answers."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ..analysis import known
from ..analysis.effects import Effect
from ..analysis.introspection import SIGNS
from ..core.evidence import Evidence, Trait
from .definitions import FRAME_WORDS, Definition
from .index import Index
from .namespaces import Namespaces
from .references import DottedPath

_MAX_HOPS = 4
_WORDING: dict[Trait, str] = {
    "finaliser": "acts when it is freed",
    "enters-finaliser": "hands its `with` block an object that acts when it is freed",
    "frame-locals": "reads a frame's local variables",
    "frame-globals": "reads a frame's global variables",
    "lines": "reads line numbers",
    "frames": "looks at the functions that have called it",
    "fixture": "is a pytest fixture",
    "class-hook": "watches its subclasses",
    "test-case": "holds tests",
}


class Traits:
    def __init__(self, index: Index, keep_alive_calls: tuple[str, ...]) -> None:
        self.index = index
        self.keep_alive_calls = keep_alive_calls

    def find(self, names: Collection[str], trait: Trait) -> Evidence | None:
        """A definition that has the trait itself, or gets it from one that it builds on."""
        if trait in ("frame-locals", "frame-globals", "lines", "frames"):
            return self._inspects_frames(names, trait)
        onward: Callable[[Definition], Collection[str]] = {
            "finaliser": lambda definition: definition.sources,
            "enters-finaliser": lambda definition: definition.sources,
            "class-hook": lambda definition: definition.bases,
            "test-case": lambda definition: definition.bases,
        }.get(trait, lambda _: ())
        weak = self._weak_holders() if trait == "finaliser" else set()
        for name, file, definition in self._reachable(names, onward):
            if weak and ("holds-weakly" in definition.traits or not weak.isdisjoint(definition.calls)):
                return self._evidence(name, file, definition, "has its objects held by weak references")
            if trait in definition.traits:
                return self._evidence(name, file, definition, _WORDING[trait])
            if trait == "enters-finaliser" and self.find(definition.entered, "finaliser"):
                return self._evidence(name, file, definition, _WORDING[trait])
            if trait == "finaliser":
                if call := known.any_listed("keep-alive-calls", sorted(definition.sources), self.keep_alive_calls):
                    return self._evidence(name, file, definition, f"holds the result of `{call}(...)`")
        return None

    def is_real(self, effect: Effect, file: Path) -> bool:
        """Settles an effect that depends on what the file imports."""
        if effect.base:
            return self._watches_subclasses(effect.base, file)
        return effect.is_certain or any(self._acts(callee, file, set()) for callee in effect.callees)

    def _acts(self, callee: str, file: Path, seen: set[tuple[Path, str]]) -> bool:
        parts = tuple(callee.lstrip(".").split("."))
        path = DottedPath(len(callee) - len(callee.lstrip(".")), parts)
        namespaces = Namespaces(self.index)
        slots = [slot for slot in namespaces.follow(path, file)[0] if slot[1] == parts[-1]]
        origins = [origin for slot in slots for _, origin in namespaces.providers(slot)[-1:]]
        for origin in origins:
            if isinstance(origin, str):
                if not known.listed("effect-free-calls", origin):
                    return True
            elif (home := self.index.file_at(origin[0])) and (home, origin[1]) not in seen:
                seen.add((home, origin[1]))
                onward = self.index.summary(home).harmless.get(origin[1])
                if onward is None or any(self._acts(name, home, seen) for name in onward):
                    return True
        return not origins

    def _watches_subclasses(self, base: str, file: Path) -> bool:
        """Whether defining a subclass may register it. A library's class may, as the models of an ORM do."""
        name = base.rpartition(".")[2]
        family = list(self._reachable([name], lambda definition: definition.bases))
        bases = [(base, file)] + [
            (effect.base, path)
            for _, path, definition in family
            for effect in self.index.summary(path).effects
            if effect.base and effect.line == definition.line
        ]
        if any(self._is_from_a_library(*item) for item in bases) or self.find([name], "class-hook"):
            return True
        listers = self.index.mentioning("__subclasses__")
        return any(
            self.index.mentions(lister, member) for lister in listers for member in {name, *(n for n, _, _ in family)}
        )

    def _weak_holders(self) -> set[str]:
        return {
            name
            for file in self.index.mentioning("weakref")
            for name, found in self.index.summary(file).definitions.items()
            if not name.startswith("__") and any("holds-weakly" in definition.traits for definition in found)
        }

    def _is_from_a_library(self, dotted: str, file: Path) -> bool:
        package, _, rest = dotted.partition(".")
        return (
            bool(package and rest) and not known.is_standard(package) and not self.index.layout.top_level(package, file)
        )

    def _inspects_frames(self, names: Collection[str], trait: Trait) -> Evidence | None:
        """A callee that does so itself, or calls a function that looks past its own caller."""
        signs = [word for word, kind in SIGNS.items() if kind == trait]
        signs += {"lines": ("inspect",), "frames": FRAME_WORDS}.get(trait, ())
        direct = {
            name: (self._evidence(name, file, definition, _WORDING[trait]), "far-frames" in definition.traits)
            for file in self.index.mentioning(*signs)
            for name, found in self.index.summary(file).definitions.items()
            for definition in found
            if trait in definition.traits
        }
        called = sorted(direct.keys() & names)
        far = {name for name, (_, is_far) in direct.items() if is_far}
        if far and not called:
            called = sorted({c for _, _, found in self._reachable(names, lambda _: ()) for c in found.calls & far})
        return direct[called[0]][0] if called else None

    def _reachable(
        self, names: Collection[str], onward: Callable[[Definition], Collection[str]]
    ) -> Iterator[tuple[str, Path, Definition]]:
        seen, current = set(names), sorted(names)
        for _ in range(_MAX_HOPS):
            following: set[str] = set()
            for name in current:
                for file in self.index.defining(name):
                    for definition in self.index.summary(file).definitions.get(name, []):
                        yield name, file, definition
                        following.update(onward(definition))
            current = sorted(following - seen)
            seen |= following

    def _evidence(self, name: str, file: Path, definition: Definition, what: str) -> Evidence:
        return Evidence(self.index.name(file), definition.line, f"defines `{name}`, which {what}")
