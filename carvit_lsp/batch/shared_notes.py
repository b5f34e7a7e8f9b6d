"""Gives many refused fixes their notes from a few verdicts, wherever it is clear whose a problem is."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from dataclasses import dataclass, field

from ..core.finding import Finding, spliced
from ..core.result import SUSPECT, Result
from ..core.verdict import Verdict, doubt
from ..guards.region import function_lines, statement_at
from ..proposers.built_in import Draft, drafts
from ..rules import Task
from .grouping import Group, Grouping, by_kind, halves, is_unproved

_FEW = 3
"""Fewer fixes are not worth another try together."""
_MANY = 12
"""Fewer deletions, suspects or fixes with entangled problems get a verdict each, which says more."""


@dataclass
class SharedNotes:
    """For one text. The caller adds to `noted` as it takes the results."""

    grouping: Grouping
    suspicion: Callable[[Finding], str | None]
    noted: Container[Finding | None]
    _unproved: set[Finding] = field(default_factory=set)
    """Those that were in a function whose proof failed."""

    def results(self, findings: Sequence[Finding], *, holds_suspects: bool) -> Iterator[Result]:
        """Where the fault is unclear, the fixes on one line take turns, and then those in one function or statement."""
        for kind in by_kind(finding for finding in findings if finding not in self.noted):
            if kind[0].is_unused_binding and len(kind) < _MANY:
                continue
            innocent = [finding for finding in kind if not self.suspicion(finding)]
            shared = kind if holds_suspects and len(kind) - len(innocent) >= _MANY else innocent
            unclear = yield from self._judged(shared)
            unproved = [finding for finding in unclear if finding in self._unproved]
            unclear = yield from self._in_turns({f: f.line for f in unclear if f not in self._unproved})
            yield from self._in_turns({finding: self._place_of(finding) for finding in (*unproved, *unclear)})

    def _in_turns(self, places: dict[Finding, object]) -> Generator[Result, None, list[Finding]]:
        """One from each place at a time. Returns those that are still unclear, or had no company."""
        unclear = []
        while len(turn := {place: finding for finding, place in places.items()}) > 1:
            unclear += yield from self._judged(list(turn.values()))
            places = {finding: place for finding, place in places.items() if turn[place] != finding}
        return [*unclear, *places]

    def _judged(self, findings: Sequence[Finding]) -> Generator[Result, None, list[Finding]]:
        """Returns those that got no note because of a fix near them."""
        if len(findings) < 2 or len(first := self.grouping.first_drafts(findings)) < 2:
            return []
        group = self.grouping.judged(first)
        if group.shared.shares is None:
            unclear, parts = set[Finding](), halves(first)
            again = [list(part) for part in parts if parts[1:] and len(first) >= _MANY]
        elif faulty := {finding for finding, share in group.shared.shares.items() if share.verdict == "rejected"}:
            unclear, again = set(), [[f for f in first if f not in faulty]]  # A fault can cast doubt on other fixes.
        else:
            unclear = (first.keys() - group.drafts) | (yield from self._shares(group))
            passed = [f for f, share in group.shared.shares.items() if share.accepted and f not in self.noted]
            passed = passed if len(passed) >= _MANY else [finding for finding in passed if finding in unclear]
            again = [passed] * (_FEW <= len(passed) < len(group.drafts))  # One problem can hide others.
        for part in again:
            unclear.update((yield from self._judged(part)))
        return [finding for finding in first if finding in unclear and finding not in self.noted]

    def _shares(self, group: Group) -> Generator[Result, None, set[Finding]]:
        """Returns those that share a problem. A proof that fails may do so for any of the fixes in its function."""
        blamed = Counter(problem for own in group.shared.problems.values() for problem in set(own))
        function_of = {finding: function_lines(self.grouping.snapshot.module, finding) for finding in group.drafts}
        fixes_in, failed, unclear = Counter(function_of.values()), set[range | None](), set()
        for finding, share in (group.shared.shares or {}).items():
            if is_unproved(group, finding) and fixes_in[function_of[finding]] > 1:
                failed.add(function_of[finding])
            elif any(blamed[problem] > 1 for problem in share.doubts):
                unclear.add(finding)
            elif share.verdict == "review" or (share.accepted and self.suspicion(finding)):
                if not self._may_do_better(finding, group.drafts[finding], share, is_unproved(group, finding)):
                    yield self._result(group, finding)
        self._unproved.update(in_failed := {finding for finding, function in function_of.items() if function in failed})
        return unclear | in_failed

    def _result(self, group: Group, finding: Finding) -> Result:
        """A fix that has passed only together with others does not count as accepted."""
        own = spliced(self.grouping.snapshot.source.text, group.drafts[finding].splices)
        result, suspicion = self.grouping.share_of(group, finding, own), self.suspicion(finding)
        if suspicion and result.status == "accepted":
            result = result.judged(Verdict.of(doubt(SUSPECT, finding.line, suspicion)))
        return dataclasses.replace(result, suspicion=suspicion)

    def _may_do_better(self, finding: Finding, draft: Draft, refusal: Verdict, has_no_proof: bool) -> bool:
        """Whether the finding has another draft that might pass."""
        others = drafts(Task(self.grouping.snapshot.module, finding, self.grouping.facts, refused=[refusal]))
        return (has_no_proof or finding.is_unused_binding) and any(each.splices != draft.splices for each in others)

    def _place_of(self, finding: Finding) -> object:
        module = self.grouping.snapshot.module
        return function_lines(module, finding) or statement_at(module, finding.line)
