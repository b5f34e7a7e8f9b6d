"""A proposed repair, as the checks on its text see it."""

import ast
from dataclasses import dataclass
from functools import cached_property

from .failure import Failure
from .outline import Entry, Outline

CURE = "Correct the code that goes wrong instead."


@dataclass
class ProposedRepair:
    before: Outline
    after: Outline
    failure: Failure
    test: ast.Module

    @cached_property
    def removed(self) -> list[Entry]:
        """Statements that are deleted, edited or put under another condition."""
        return self.before.missing_from(self.after)

    @cached_property
    def added(self) -> list[Entry]:
        return self.after.missing_from(self.before)

    @cached_property
    def functions(self) -> set[str]:
        """Those whose code differs, with TOP if other code does."""
        return self.before.differing(self.after)

    @cached_property
    def failing(self) -> list[Entry]:
        return [entry for entry in self.before.entries if entry.node in self.failure.statements]

    @cached_property
    def undefined(self) -> set[str]:
        return {read.node.id for read in self.before.module.undefined if isinstance(read.node, ast.Name)}

    def quoted(self, entry: Entry) -> str:
        return f"{self.before.module.quote(entry.node)} on line {entry.node.lineno}"
