"""Fixes many findings of one rule in one text with one verdict. A verdict costs a parse and a run of ruff."""

import dataclasses
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .finding import Finding, Splice, spliced
from .fixer import Fixer, Verify
from .guards import UNLISTED_GUARD
from .patch import Patch
from .proposers.spellings import Proposal, proposals
from .result import Attempt, Result, Via
from .snapshot import Snapshot
from .source import Source
from .verdict import Problem, Verdict


@dataclass(frozen=True)
class Outcome:
    """If nothing is `fixed`, the findings that the guards objected to are `refused`, and `tried` the rest.

    `doubts` has the first doubt about each finding, if the guards found no fault with any.
    """

    fixed: Sequence[Result] = ()
    refused: Sequence[Finding] = ()
    tried: Sequence[Finding] = ()
    doubts: Sequence[tuple[Finding, Proposal, Verdict]] = ()
    is_unlisted: bool = False


def by_proposer(fixer: Fixer, snapshot: Snapshot, findings: Iterable[Finding]) -> list[list[Finding]]:
    """Ruff's fixes go apart from the built-in ones: one that fits no rewrite spoils the verdict for its group."""
    facts = fixer.facts(snapshot)
    groups: dict[Via, list[Finding]] = {}
    for finding in findings:
        if first := next(proposals(snapshot.module, finding, facts), None):
            groups.setdefault(first[0], []).append(finding)
    return list(groups.values())


def respell(fixer: Fixer, snapshot: Snapshot, findings: Iterable[Finding], verify: Verify | None = None) -> Outcome:
    """Judges the first proposal for each finding, all at once. One that overlaps another waits for the next round."""
    start, source = time.perf_counter(), snapshot.source
    chosen = dict(_apart(fixer, snapshot, findings))
    if not chosen:
        return Outcome()
    after = spliced(source.text, (splice for _, splices in chosen.values() for splice in splices))
    problems: list[Problem] = []
    verdict = fixer.judge(snapshot, after, list(chosen), problems.append)
    if verify and verdict.accepted:
        verdict = verify(snapshot, after, verdict)
    cleared = [finding for finding in verdict.cleared if finding in chosen]
    if verdict.accepted:
        seconds = (time.perf_counter() - start) / len(chosen)
        return Outcome([_result(snapshot, f, chosen[f], verdict, after, seconds) for f in cleared])

    at_line = {problem.line: problem for problem in reversed(problems) if problem.guard != UNLISTED_GUARD}
    about = {
        finding: next(filter(None, map(at_line.get, _lines(source, finding, splices))), None)
        for finding, (_, splices) in chosen.items()
    }
    refused = [finding for finding in chosen if about[finding] or len(chosen) == 1]
    doubts = []
    for finding in cleared:
        if problem := about[finding]:
            own = dataclasses.replace(verdict, guard=problem.guard, note=problem.note, line=problem.line)
            doubts.append((finding, chosen[finding], own))
        elif verdict.guard == UNLISTED_GUARD:
            doubts.append((finding, chosen[finding], dataclasses.replace(verdict, line=finding.line)))
    return Outcome(
        (),
        refused,
        [finding for finding in chosen if not about[finding] and len(chosen) > 1],
        doubts,
        verdict.guard == UNLISTED_GUARD,
    )


def for_review(fixer: Fixer, snapshot: Snapshot, findings: Iterable[Finding]) -> Iterator[Result]:
    """A patch to review, with its note, for as many of the findings as one verdict can explain."""
    for group in by_proposer(fixer, snapshot, findings):
        for finding, proposal, verdict in respell(fixer, snapshot, group).doubts:
            yield _result(snapshot, finding, proposal, verdict, spliced(snapshot.source.text, proposal[1]))


def _result(
    snapshot: Snapshot, finding: Finding, proposal: Proposal, verdict: Verdict, after: str, seconds: float = 0
) -> Result:
    """One finding's share of a verdict."""
    (via, splices), own = proposal, dataclasses.replace(verdict, cleared=(finding,))
    attempt = Attempt(via, own, _patch(snapshot.source, splices), after, seconds=seconds)
    return Result(snapshot.path, finding, snapshot.source.text, own.verdict, own.note, attempt, (attempt,))


def _apart(fixer: Fixer, snapshot: Snapshot, findings: Iterable[Finding]) -> Iterator[tuple[Finding, Proposal]]:
    facts = fixer.facts(snapshot)
    found = [(f, first) for f in findings if (first := next(proposals(snapshot.module, f, facts), None))]
    taken: set[Splice] = set()
    reached = -1
    for finding, proposal in sorted(found, key=lambda item: min(splice.start for splice in item[1][1])):
        fresh = set(proposal[1]) - taken
        if all(splice.start > reached or (splice.start == reached and not splice.text) for splice in fresh):
            taken |= fresh
            reached = max([reached, *(splice.end for splice in fresh)])
            yield finding, proposal


def _lines(source: Source, finding: Finding, splices: Sequence[Splice]) -> list[int]:
    spans = ((source.position(splice.start)[0], source.position(splice.end)[0]) for splice in splices)
    return [line for first, last in ((finding.line, finding.end_line), *spans) for line in range(first, last + 1)]


def _patch(source: Source, splices: Sequence[Splice]) -> Patch:
    """One finding's share of the patch, without comparing whole texts."""
    first = min(source.position(min(splice.start for splice in splices))[0], len(source.lines))
    last = min(source.position(max(splice.end for splice in splices))[0], len(source.lines))
    start = source.offset(first)
    old = source.text[start : source.offset(last + 1)]
    new = spliced(old, (Splice(splice.start - start, splice.end - start, splice.text) for splice in splices))
    return Patch.between(Source(old), Source(new)).shifted(first - 1)
