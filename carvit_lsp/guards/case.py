"""Everything that the guards know about one change."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..analysis.flow import Reach, reach
from ..analysis.module import Module
from ..analysis.scopes import Binding, Read, Scope
from ..finding import Finding
from ..source import Hunk, hunks, moved_to
from .compare import Change, Comparison, compare, differing
from .facts import Facts


@dataclass(frozen=True)
class Case:
    """`findings` are all those of the old text, and `targets` the ones that the change may be for."""

    before: Module
    after: Module
    findings: Sequence[Finding]
    targets: Sequence[Finding]
    facts: Facts
    lint: Callable[[Module], Sequence[Finding]]
    _reaches: dict[Binding, Reach] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.before, self.after)

    @cached_property
    def differing(self) -> tuple[list[ast.stmt], list[ast.stmt]]:
        return differing(self.before, self.after)

    @cached_property
    def hunks(self) -> list[Hunk]:
        return hunks(self.before.source.lines, self.after.source.lines)

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.comparison.changes

    def bindings_lost_by(self, change: Change) -> list[Binding]:
        if change.rewrite in ("insert-pass", "mark-export", "declare-exports"):
            return []
        node, at = change.node, self.before.scopes.binding_at
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            return [at[part] for target in targets for part in ast.walk(target) if part in at]
        return [at[node]] if node in at else []

    @cached_property
    def lost(self) -> dict[Binding, Change]:
        """The bindings that are dropped or renamed."""
        return {binding: change for change in self.changes for binding in self.bindings_lost_by(change)}

    def is_removed(self, node: ast.AST) -> bool:
        return not self._removed.isdisjoint(self.before.ancestry(node))

    def kept_bindings(self, scope: Scope, name: str) -> list[Binding]:
        return [b for b in scope.bindings.get(name, []) if b not in self.lost and not self.is_removed(b.node)]

    def reach_of(self, binding: Binding) -> Reach:
        """What can run while the binding is in force. Several conditions ask, so it is worked out once."""
        if binding not in self._reaches:
            kept = self.kept_bindings(binding.scope, binding.name)
            self._reaches[binding] = reach(self.before, binding.scope, binding, kept)
        return self._reaches[binding]

    def kept_reads(self, scope: Scope, name: str) -> list[Read]:
        return [read for read in scope.reads.get(name, []) if not self.is_removed(read.node)]

    @cached_property
    def findings_after(self) -> Sequence[Finding]:
        return self.lint(self.after)

    @cached_property
    def cleared(self) -> list[Finding]:
        return self._paired_off[0]

    @cached_property
    def raised(self) -> list[Finding]:
        return self._paired_off[1]

    @cached_property
    def is_unlisted_fix(self) -> bool:
        """Whether this fixes a rule that has no listed rewrite, so that the trees need not match."""
        if self.changes or all(target.is_guarded for target in self.targets):
            return False
        return any(not finding.is_guarded and finding in self.targets for finding in self.cleared)

    @cached_property
    def _removed(self) -> frozenset[ast.AST]:
        return frozenset(self.comparison.removed)

    @cached_property
    def _paired_off(self) -> tuple[list[Finding], list[Finding]]:
        """The old findings and the new ones that have no counterpart."""
        left: dict[tuple[str, str], list[Finding]] = {}
        for finding in self.findings_after:
            left.setdefault(_identity(finding), []).append(finding)
        unpaired = []
        # Targets go last: where two findings look alike and one is left, the target is the one that went.
        for old in sorted(self.findings, key=set(self.targets).__contains__):
            lines, alike = moved_to(old.line, self.hunks), left.get(_identity(old), [])
            if new := next((new for new in alike if new.line in lines), None):
                alike.remove(new)
            else:
                unpaired.append(old)
        cleared = []
        for old in unpaired:
            if not old.is_guarded and (alike := left.get(_identity(old), [])):
                alike.pop(0)
            else:
                cleared.append(old)
        return sorted(cleared), sorted(finding for alike in left.values() for finding in alike)


def _identity(finding: Finding) -> tuple[str, str]:
    return finding.code, finding.flagged if finding.is_guarded or finding.code == "F821" else ""
