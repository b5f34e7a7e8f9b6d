"""What a proof may ask about the world beyond the two versions, and what it may have to leave open."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from ..analysis.imports import Import
from ..core.evidence import RUNNING_IT, Evidence, Trait


class Outside(Protocol):
    @property
    def python(self) -> tuple[int, int]:
        """The oldest version that the code has to run on."""

    def rebinding(self, name: str) -> Evidence | None:
        """Code that assigns a global or attribute of this name after import."""

    def patching(self, name: str) -> Evidence | None:
        """Code elsewhere that puts the name into this module."""

    def replacing(self, dotted: str) -> Evidence | None:
        """Code that patches a standard object, the builtin of the same name, or this module's way to it."""

    def star_may_give(self, star: Import, name: str) -> bool:
        """Whether the star import can bind the name, as far as can be told."""

    def module_shadowing(self, name: str) -> Evidence | None:
        """A module of the project that this one would get in place of the standard module."""

    def trait(self, names: Collection[str], trait: Trait) -> Evidence | None:
        """A function or class of the project that has one of these names, and the trait."""

    def reader_of(self, name: str) -> Evidence | None:
        """Code that goes through a special attribute."""


@dataclass(frozen=True)
class MissingFact:
    """The versions do the same if this holds. `line` is in the old text. For `settled_by`, see `core.verdict.doubt`."""

    line: int
    note: str
    settled_by: object = RUNNING_IT
    is_about_a_builtin: bool = False
