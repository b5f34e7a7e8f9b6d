"""Every guard and rewrite. Each is a module whose docstring explains it and gives examples that the tests run."""

from collections.abc import Iterator
from typing import Protocol

from ..assumptions import Assumption
from ..verdict import Problem
from . import formatting
from .case import Case
from .compare import Change, RewriteId
from .conditions import import_effects, lifetime, other_files, positions, probe, public_api, reflection, scope
from .outcome import comments, compiles, definitions, findings, header
from .rewrites import (
    declare_exports,
    drop_binding,
    drop_import,
    drop_store,
    drop_twin,
    insert_pass,
    mark_export,
    rename,
    same_tree,
)
from .shape import block_headers, calls, flagged_lines, new_names


class Named(Protocol):
    ID: str


class Guard(Named, Protocol):
    def check(self, case: Case) -> Iterator[Problem]: ...


class Rewrite(Named, Protocol):
    SUMMARY: str
    ASSUMES: tuple[Assumption, ...]

    def check(self, case: Case, change: Change) -> Iterator[Problem]: ...


# The order decides which note a bad patch gets: the plainest fault first, and ruff's second look last.
OPENING_GUARDS: tuple[Guard, ...] = (
    header,
    flagged_lines,
    compiles,
    block_headers,
    definitions,
    calls,
    new_names,
    same_tree,
)
REWRITES: dict[RewriteId, Rewrite] = {
    "drop-import": drop_import,
    "drop-store": drop_store,
    "drop-binding": drop_binding,
    "rename": rename,
    "drop-twin": drop_twin,
    "insert-pass": insert_pass,
    "mark-export": mark_export,
    "declare-exports": declare_exports,
}
CLOSING_GUARDS: tuple[Guard, ...] = (import_effects, positions, comments, findings)

DOCUMENTED: tuple[tuple[str, tuple[Named, ...]], ...] = (
    ("Shape", (flagged_lines, block_headers, calls, new_names)),
    ("Rewrites", (same_tree, *REWRITES.values())),
    ("Conditions", (scope, other_files, public_api, import_effects, probe, reflection, positions, lifetime)),
    ("Outcome", (compiles, header, definitions, comments, findings)),
    ("Formatting", (formatting,)),
)
