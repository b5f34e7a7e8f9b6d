"""Every guard and rewrite. Each is a module whose docstring explains it and gives examples that the tests run."""

from collections.abc import Iterator
from typing import Protocol

from ..core.assumptions import Assumption
from ..core.verdict import Problem
from . import formatting
from .case import Case
from .compare import Change, Shape
from .conditions import (
    builtin,
    import_effects,
    lifetime,
    other_files,
    positions,
    probe,
    public_api,
    reflection,
    scope,
    version,
)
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
from .spellings import (
    bare_super,
    builtin_generic,
    comprehension,
    default_argument,
    drop_future,
    drop_no_op,
    format_string,
    layout,
    literal,
    merge_if,
    merge_with,
    negation,
    object_base,
    plain_attribute,
    regroup_imports,
    return_condition,
    same_object,
    sort_names,
)


class Named(Protocol):
    ID: str


class Guard(Named, Protocol):
    def check(self, case: Case) -> Iterator[Problem]: ...


class Rewrite(Named, Protocol):
    SUMMARY: str
    ASSUMES: tuple[Assumption, ...]

    def check(self, case: Case, change: Change) -> Iterator[Problem]: ...


class Spelling(Rewrite, Shape, Protocol): ...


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
_OF_BINDINGS: tuple[Rewrite, ...] = (
    drop_import,
    drop_store,
    drop_binding,
    rename,
    drop_twin,
    insert_pass,
    mark_export,
    declare_exports,
)
SPELLINGS: tuple[Spelling, ...] = (
    format_string,
    literal,
    comprehension,
    merge_if,
    merge_with,
    return_condition,
    negation,
    object_base,
    bare_super,
    same_object,
    builtin_generic,
    regroup_imports,
    sort_names,
    drop_future,
    drop_no_op,
    default_argument,
    plain_attribute,
    layout,
)
REWRITES: dict[str, Rewrite] = {rewrite.ID: rewrite for rewrite in (*_OF_BINDINGS, *SPELLINGS)}
CLOSING_GUARDS: tuple[Guard, ...] = (import_effects, positions, comments, findings, version)

DOCUMENTED: tuple[tuple[str, tuple[Named, ...]], ...] = (
    ("Shape", (flagged_lines, block_headers, calls, new_names)),
    ("Rewrites", (same_tree, *_OF_BINDINGS)),
    ("Other spellings", SPELLINGS),
    (
        "Conditions",
        (scope, other_files, public_api, import_effects, probe, reflection, positions, lifetime, builtin, version),
    ),
    ("Outcome", (compiles, header, definitions, comments, findings)),
    ("Formatting", (formatting,)),
)
