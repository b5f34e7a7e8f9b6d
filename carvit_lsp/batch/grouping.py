"""Joins the fixes for many findings of one text in one patch. A verdict costs a parse and a run of ruff."""

import time
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event

from .. import guards
from ..analysis.module import Module
from ..analysis.scopes import Binding
from ..analysis.snapshot import Snapshot
from ..core.errors import Cancelled
from ..core.finding import Finding, Splice, spliced
from ..core.patch import Patch
from ..core.result import Attempt, Result
from ..core.source import Source, indentation
from ..core.verdict import Problem
from ..fixer.fixer import Fixer
from ..guards.facts import Facts
from ..guards.region import concerned_bindings, function_lines
from ..proposers import built_in
from ..proposers.built_in import Draft
from ..rules import Task

Drafts = Mapping[Finding, Draft]

_FEWEST_FOR_SIFTING = 10


@dataclass(frozen=True)
class Group:
    """Drafts that do not overlap, judged as one patch. `after` has its findings only if the guards got that far."""

    drafts: Drafts
    after: Snapshot
    shared: guards.Shared
    seconds: float


@dataclass
class Grouping:
    """For one text. `doubts` are those that a finding's fix may have in a group, because a run is to settle them."""

    fixer: Fixer
    snapshot: Snapshot
    facts: Facts
    cancel: Event
    doubts: dict[Finding, Sequence[Problem]] = field(default_factory=dict)
    refused: set[Finding] = field(default_factory=set)
    """The findings that the guards have objected to in a group."""

    def admitted(self, drafts: Drafts) -> Group | None:
        """As many of the drafts as the guards admit together. What they object to is left out; where they cannot say
        whose fix is at fault, each half is tried."""
        while drafts := {finding: draft for finding, draft in drafts.items() if finding not in self.refused}:
            group = self.judged(drafts, is_sifting=not any(self.doubts.values()))
            if problems := group.shared.problems:
                if not (objected := [f for f in group.drafts if not all(self._is_due(f, p) for p in problems[f])]):
                    return group
                self.refused.update(objected)
                self._sift_beside([f for f in objected if is_unproved(group, f)], group.drafts)
            elif len(parts := halves(group.drafts)) < 2:
                self.refused.update(group.drafts)
            elif admitted := list(filter(None, map(self.admitted, parts))):
                both = (
                    self.judged({**admitted[0].drafts, **admitted[1].drafts}, is_sifting=True) if admitted[1:] else None
                )
                return both if both and both.shared.whole.accepted else admitted[0]
        return None

    def judged(self, drafts: Drafts, *, is_sifting: bool = False) -> Group:
        """One that overlaps another is left for the next round."""
        if self.cancel.is_set():
            raise Cancelled
        start, before = time.perf_counter(), self.snapshot
        chosen = dict(_apart(before.source, drafts.items()))
        text = spliced(before.source.text, (splice for draft in chosen.values() for splice in draft.splices))
        after = Snapshot(before.path, Source(text), ())

        def lint(module: Module) -> Sequence[Finding]:
            nonlocal after
            after = self.fixer.check(before.path, module.source.text)
            return after.findings

        places = {finding: lines_touched(before.source, finding, draft) for finding, draft in chosen.items()}
        shared = guards.judge_together(
            before.module, after.source, before.findings, places, self.facts, lint, is_sifting=is_sifting
        )
        return Group(chosen, after, shared, time.perf_counter() - start)

    def first_drafts(self, findings: Sequence[Finding]) -> Drafts:
        """Of the findings about one variable, only the last: its fix may leave the others needless, or wrong."""
        claimed: set[Binding] = set()
        tasks = []
        for finding in findings:
            if claimed.isdisjoint(bindings := concerned_bindings(self.snapshot.module, finding)):
                tasks.append(Task(self.snapshot.module, finding, self.facts, alongside=findings))
            claimed.update(bindings)
        return {task.finding: draft for task in tasks if (draft := next(built_in.drafts(task), None))}

    def share_of(self, group: Group, finding: Finding, after: str | None = None) -> Result:
        assert group.shared.shares
        draft, source = group.drafts[finding], self.snapshot.source
        verdict, seconds = group.shared.shares[finding], group.seconds / len(group.drafts)
        after = group.after.source.text if after is None else after
        attempt = Attempt(draft.via, verdict, _patch_of(source, draft), after, seconds=seconds)
        return Result(self.snapshot.path, finding, source.text, "unsupported", "").with_attempts([attempt])

    def _sift_beside(self, objected: Sequence[Finding], drafts: Drafts) -> None:
        """A proof stops at the first difference in its function. The next is found without proving all the rest."""
        functions = {function_lines(self.snapshot.module, finding) for finding in objected} - {None}
        near = {f: draft for f, draft in drafts.items() if function_lines(self.snapshot.module, f) in functions}
        if len(near) * 2 < len(drafts) >= _FEWEST_FOR_SIFTING:
            self.admitted(near)

    def _is_due(self, finding: Finding, problem: Problem) -> bool:
        known = ((doubt.guard, doubt.must_reach, doubt.must_see) for doubt in self.doubts.get(finding, ()))
        return not problem.is_fault and (problem.guard, problem.must_reach, problem.must_see) in known


def is_unproved(group: Group, finding: Finding) -> bool:
    return any(problem.guard == guards.PROVER_GUARD for problem in group.shared.problems[finding])


def by_kind(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those that can share a verdict. Rewrites go before deletions, since they leave ruff far less to report."""
    kinds: dict[tuple[bool, bool], list[Finding]] = {}
    for finding in findings:
        kinds.setdefault((finding.is_unused_binding, bool(finding.policy.rewrites)), []).append(finding)
    return [kinds[kind] for kind in sorted(kinds)]


def lines_touched(source: Source, finding: Finding, draft: Draft) -> set[int]:
    spans = ((source.position(s.start)[0], source.position(max(s.start, s.end - 1))[0]) for s in draft.splices)
    return {line for first, last in ((finding.line, finding.end_line), *spans) for line in range(first, last + 1)}


def _patch_of(source: Source, draft: Draft) -> Patch:
    """Without comparing whole texts."""
    first = min(source.position(min(splice.start for splice in draft.splices))[0], len(source.lines))
    last = min(source.position(max(splice.end for splice in draft.splices))[0], len(source.lines))
    start = source.offset(first)
    old = source.text[start : source.offset(last + 1)]
    new = spliced(old, (Splice(splice.start - start, splice.end - start, splice.text) for splice in draft.splices))
    return Patch.between(Source(old), Source(new)).shifted(first - 1)


def halves(drafts: Drafts) -> list[Drafts]:
    """The fixes of one rule tend to fail together, so they stay on one side. One edit for several findings is one."""
    edits = list(dict.fromkeys(drafts[f].splices for f in sorted(drafts, key=lambda f: (f.code, -f.line))))
    first = set(edits[: len(edits) // 2])
    sides = ({f: d for f, d in drafts.items() if (d.splices in first) == side} for side in (True, False))
    return [half for half in sides if half]


def _apart(source: Source, found: Iterable[tuple[Finding, Draft]]) -> Iterator[tuple[Finding, Draft]]:
    """From the bottom up. A deletion next to another waits too, if either has counted the blank lines around it."""
    taken: list[Splice] = []
    for finding, draft in sorted(found, key=lambda item: -max(splice.start for splice in item[1].splices)):
        places = [(bisect_left(taken, (s.start, s.end), key=_span), s) for s in draft.splices]
        fresh = [(place, s) for place, s in places if taken[place : place + 1] != [s]]
        neighbours = ((s, other) for place, s in fresh for other in taken[max(0, place - 1) : place + 1])
        if not any(_collide(source, *pair, finding.is_unused_binding) for pair in neighbours):
            for _, splice in fresh:
                insort(taken, splice, key=_span)
            yield finding, draft


def _collide(source: Source, one: Splice, other: Splice, needs_room: bool) -> bool:
    first, second = sorted((one, other), key=_span)
    if needs_room and not source.text[first.end : second.start].strip():
        return not (first.end == second.start and all(_follows_code(source, each) for each in (first, second)))
    return first.end > second.start or (first.end == second.start and bool(first.text and second.text))


def _follows_code(source: Source, splice: Splice) -> bool:
    """Whether it deletes whole lines right under a statement of their block, and so has left blank lines alone."""
    (first, start), (stop, end) = source.position(splice.start), source.position(splice.end)
    above, lines = source.line(first - 1), [source.line(number) for number in range(first, stop)]
    is_whole = bool(lines) and not (splice.text or start or end) and all(line.strip() for line in lines)
    return is_whole and above.strip()[:1] not in ("", "#") and indentation(above) == indentation(lines[0])


def _span(splice: Splice) -> tuple[int, int]:
    return splice.start, splice.end
