"""Whose fix a problem counts against, in a patch for several findings."""

from collections.abc import Collection, Iterable, Mapping

from ..core.finding import Finding
from ..core.verdict import Problem
from .case import Case
from .changes import Change

Traced = tuple[Problem, Change | None]
"""With the change whose check has found it."""


class Blame:
    """`places` has the old lines that each finding's fix is on."""

    def __init__(self, case: Case, places: Mapping[Finding, Collection[int]]) -> None:
        self._case = case
        self._at_line: dict[int, list[Finding]] = {}
        for finding, lines in places.items():
            for line in lines:
                self._at_line.setdefault(line, []).append(finding)
        self._lines = {change: case.lines_of(change) for change in case.changes}
        self._owners = {change: self._on(lines) for change, lines in self._lines.items()}
        self.changes: dict[Finding, list[Change]] = {finding: [] for finding in places}
        for change, owners in self._owners.items():
            for finding in owners:
                self.changes[finding].append(change)
        self._near: dict[int, list[Finding]] = {
            **{hunk.old.start: self._on((hunk.old.start - 1, *hunk.old)) for hunk in case.hunks},
            **{line: self._owners[change] for change, lines in self._lines.items() for line in lines},
            **self._at_line,
        }

    def shared_out(self, problems: Iterable[Traced]) -> dict[Finding, list[Problem]]:
        """Empty if a problem is no finding's."""
        own: dict[Finding, list[Problem]] = {finding: [] for finding in self.changes}
        for problem, change in problems:
            if not (blamed := self._of(problem, change)):
                return {}
            for finding in blamed:
                own[finding].append(problem)
        return own

    def _of(self, problem: Problem, change: Change | None) -> list[Finding]:
        """Its line tells, unless a change has found it elsewhere, as a moved import does at each use of the name."""
        if change and change.node is not self._case.before.tree and problem.line not in self._lines[change]:
            return self._owners[change]
        return self._near.get(problem.line or 0, [])

    def _on(self, lines: Iterable[int]) -> list[Finding]:
        return list(dict.fromkeys(finding for line in lines for finding in self._at_line.get(line, ())))
