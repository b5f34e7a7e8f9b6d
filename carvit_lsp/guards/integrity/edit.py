"""Everything that the integrity guards know about one edit."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Protocol

from ...analysis.imports import Import
from ...analysis.module import Module, ParseError
from ...core.evidence import Evidence
from ...core.source import Source

Declaring = Callable[[Sequence[str]], str]
"""Spells, for one front door, how to declare these removals: `pass removes=["total"]`."""


class Neighbours(Protocol):
    """What the integrity guards may ask about the project around the old version of a module."""

    path: PurePath
    """The module's path from the project root."""

    def user_of(self, name: str, *, by_star: bool = False) -> Evidence | None:
        """Another file that gets this global from the module; with `by_star`, through a star import."""

    def importer(self) -> Evidence | None:
        """Another file with an import that fails without this file."""

    def has_submodule(self, name: str) -> bool:
        """Whether the module is a package with such a module in it."""

    def source_of(self, record: Import, importer: PurePath) -> tuple[PurePath, Module] | None:
        """The project's module from which a `from` import in that file takes its name, unless it is this one."""


@dataclass(frozen=True)
class Version:
    """A text that need not parse."""

    source: Source

    @cached_property
    def module(self) -> Module | None:
        try:
            return Module(self.source)
        except ParseError:
            return None


@dataclass(frozen=True)
class Edit:
    """A file that does not exist counts as empty."""

    before: Version
    after: Version
    removes: Collection[str]
    facts: Neighbours
    declaring: Declaring | None
    deletes_file: bool
