"""Fixes many findings of one rule in one text with one verdict. A verdict costs a parse and a run of ruff."""

import dataclasses
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Event

from ..analysis.snapshot import Snapshot
from ..core.errors import Cancelled
from ..core.finding import Finding, Splice, spliced
from ..core.patch import Patch
from ..core.result import Attempt, Result, Via
from ..core.rules import BINDING_RULES
from ..core.source import Source
from ..core.verdict import Problem, Verdict
from ..fixer.fixer import Fixer, Verify
from ..guards import UNLISTED_GUARD
from ..proposers import built_in
from ..proposers.built_in import Proposal
from ..rules.editing import unused_names

Key = tuple[str, str, str]
Apply = Callable[[Sequence[Result]], Snapshot]
"""Takes results that share one new text, and gives the snapshot to go on from."""

_WORTH_SPLITTING = 4


@dataclass(frozen=True)
class _Judged:
    """`objections` has the first problem on the lines of each finding that has one."""

    chosen: dict[Finding, Proposal]
    after: str
    verdict: Verdict
    objections: dict[Finding, Problem]
    seconds: float

    @property
    def cleared(self) -> list[Finding]:
        return [finding for finding in self.verdict.cleared if finding in self.chosen]


@dataclass
class Together:
    """For one batch. A finding that the guards have objected to joins no later group."""

    fixer: Fixer
    cancel: Event
    verify: Verify | None
    refused: set[Key] = field(default_factory=set)

    def fix(self, snapshot: Snapshot, findings: Sequence[Finding], apply: Apply) -> None:
        """Leaves out what the guards object to, or else tries each half. The lower goes first, and moves no other."""
        findings = [finding for finding in findings if key(snapshot, finding) not in self.refused]
        are_bindings = any(finding.is_unused_binding for finding in findings)
        if not findings or len(findings) < smallest_group(findings[0].code):
            return
        pending = self._groups(snapshot, findings)
        while pending:
            judged = self._judged(snapshot, pending.pop())
            if judged is None:
                continue
            verdict, rest = judged.verdict, [f for f in judged.chosen if f not in judged.objections]
            if self.verify and verdict.accepted:
                verdict = self.verify(snapshot, judged.after, verdict)
            if verdict.accepted:
                share = judged.seconds / len(judged.chosen)
                snapshot = apply(
                    [_result(snapshot, f, judged.chosen[f], verdict, judged.after, share) for f in judged.cleared]
                )
            elif len(rest) < len(judged.chosen):
                self.refused.update(key(snapshot, finding) for finding in judged.objections)
                pending.append(rest)
            elif are_bindings or len(rest) < _WORTH_SPLITTING or self._are_all_unlisted(snapshot, verdict, rest):
                self.refused.update(key(snapshot, finding) for finding in rest)
            else:
                pending += [rest[: len(rest) // 2], rest[len(rest) // 2 :]]

    def for_review(self, snapshot: Snapshot, findings: Sequence[Finding]) -> Iterator[Result]:
        """A patch to review, with its note, for as many of the findings as one verdict can explain."""
        for group in self._groups(snapshot, findings) if len(findings) >= _WORTH_SPLITTING else ():
            if not (judged := self._judged(snapshot, group)):
                continue
            for finding in judged.cleared:
                proposal, verdict = judged.chosen[finding], dataclasses.replace(judged.verdict, line=finding.line)
                if problem := judged.objections.get(finding):
                    verdict = dataclasses.replace(verdict, guard=problem.guard, note=problem.note, line=problem.line)
                if problem or verdict.guard == UNLISTED_GUARD:
                    yield _result(snapshot, finding, proposal, verdict, spliced(snapshot.source.text, proposal[1]))

    def _groups(self, snapshot: Snapshot, findings: Sequence[Finding]) -> list[list[Finding]]:
        """Ruff's fixes go apart from the built-in ones: one that fits no rewrite spoils the verdict for its group."""
        if not any(finding.code in built_in.BUILT_IN for finding in findings):
            return [list(findings)]
        groups: dict[Via, list[Finding]] = {}
        for finding, (via, _) in _first_proposals(self.fixer, snapshot, findings):
            groups.setdefault(via, []).append(finding)
        return list(groups.values())

    def _judged(self, snapshot: Snapshot, group: Sequence[Finding]) -> _Judged | None:
        if self.cancel.is_set():
            raise Cancelled
        start, source, wanted = time.perf_counter(), snapshot.source, set(group)
        current = [finding for finding in snapshot.findings if finding in wanted]  # With ruff's fixes for this text.
        if not (chosen := dict(_apart(source, _first_proposals(self.fixer, snapshot, current)))):
            return None
        after = spliced(source.text, (splice for _, splices in chosen.values() for splice in splices))
        problems: list[Problem] = []
        verdict = self.fixer.judge(snapshot, after, list(chosen), problems.append)
        at_line = {problem.line: problem for problem in reversed(problems) if problem.guard != UNLISTED_GUARD}
        objections = {
            finding: problem
            for finding, (_, splices) in chosen.items()
            if at_line and (problem := next(filter(None, map(at_line.get, _lines(source, finding, splices))), None))
        }
        return _Judged(chosen, after, verdict, objections, time.perf_counter() - start)

    def _are_all_unlisted(self, snapshot: Snapshot, verdict: Verdict, findings: list[Finding]) -> bool:
        """A few rules' fixes keep the tree in one place and not in another, such as a docstring. Most never do."""
        samples = (self._judged(snapshot, [findings[place]]) for place in (len(findings) // 3, -1))
        return verdict.guard == UNLISTED_GUARD and not any(judged and judged.verdict.accepted for judged in samples)


def smallest_group(code: str) -> int:
    """A few unused names are better off alone: each has its own note, and further proposals."""
    return 8 if code in BINDING_RULES else 1


def key(snapshot: Snapshot, finding: Finding) -> Key:
    """Names a finding in a way that fixes on other lines do not alter."""
    return finding.code, finding.flagged, snapshot.source.line(finding.line)


def _result(
    snapshot: Snapshot, finding: Finding, proposal: Proposal, verdict: Verdict, after: str, seconds: float = 0
) -> Result:
    """One finding's share of a verdict."""
    (via, splices), own = proposal, dataclasses.replace(verdict, cleared=(finding,))
    attempt = Attempt(via, own, _patch(snapshot.source, splices), after, seconds=seconds)
    return Result(snapshot.path, finding, snapshot.source.text, own.verdict, own.note, attempt, (attempt,))


def _first_proposals(
    fixer: Fixer, snapshot: Snapshot, findings: Sequence[Finding]
) -> Iterator[tuple[Finding, Proposal]]:
    module, facts = snapshot.module, fixer.facts(snapshot)
    for finding in findings:
        if finding.is_unused_binding and (after := unused_names.plain_proposal(module, finding, facts)):
            yield finding, ("rules", (_changed_lines(snapshot.source.text, after),))
        elif not finding.is_unused_binding and (first := next(built_in.proposals(module, finding, facts), None)):
            yield finding, first


def _apart(source: Source, found: Iterable[tuple[Finding, Proposal]]) -> Iterator[tuple[Finding, Proposal]]:
    """One that overlaps another waits for the next round. So does a deletion next to one, for the blank lines' sake."""
    taken: set[Splice] = set()
    reached = -1
    for finding, proposal in sorted(found, key=lambda item: min(splice.start for splice in item[1][1])):
        fresh = set(proposal[1]) - taken
        is_next_to_one = finding.is_unused_binding and taken and not source.text[reached : proposal[1][0].start].strip()
        if not is_next_to_one and all(s.start > reached or (s.start == reached and not s.text) for s in fresh):
            taken |= fresh
            reached = max([reached, *(splice.end for splice in fresh)])
            yield finding, proposal


def _changed_lines(old: str, new: str) -> Splice:
    """The whole lines between the first difference and the last."""
    shortest = min(len(old), len(new))
    head = bisect_left(range(shortest), True, key=lambda size: not new.startswith(old[: size + 1]))
    head = max(old.rfind("\n", 0, head), old.rfind("\r", 0, max(0, head - 1))) + 1
    tail = bisect_left(range(shortest - head), True, key=lambda size: not new.endswith(old[-size - 1 :]))
    while tail and old[-tail - 1 : -tail] not in ("\n", "\r", ""):
        tail -= 1
    return Splice(head, len(old) - tail, new[head : len(new) - tail])


def _lines(source: Source, finding: Finding, splices: Sequence[Splice]) -> list[int]:
    spans = ((source.position(s.start)[0], source.position(max(s.start, s.end - 1))[0]) for s in splices)
    return [line for first, last in ((finding.line, finding.end_line), *spans) for line in range(first, last + 1)]


def _patch(source: Source, splices: Sequence[Splice]) -> Patch:
    """One finding's share of the patch, without comparing whole texts."""
    first = min(source.position(min(splice.start for splice in splices))[0], len(source.lines))
    last = min(source.position(max(splice.end for splice in splices))[0], len(source.lines))
    start = source.offset(first)
    old = source.text[start : source.offset(last + 1)]
    new = spliced(old, (Splice(splice.start - start, splice.end - start, splice.text) for splice in splices))
    return Patch.between(Source(old), Source(new)).shifted(first - 1)
