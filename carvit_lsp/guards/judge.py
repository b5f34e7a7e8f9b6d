"""Runs the guards in order, and turns their problems into a verdict."""

import ast
import dataclasses
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ..analysis.module import Module, ParseError
from ..analysis.parsed import parsed
from ..core.assumptions import Assumption
from ..core.errors import CarvitError, excerpt
from ..core.evidence import RUNNING_IT
from ..core.finding import Finding
from ..core.policy import is_selected
from ..core.source import Source
from ..core.verdict import Problem, Verdict, doubt, fault
from . import formatting, registry
from .case import Case
from .compare import Change
from .facts import Facts
from .outcome import compiles
from .outcome import findings as findings_guard
from .registry import REWRITES, SPELLINGS

PATCH_GUARD = "patch"
UNLISTED_GUARD = "unlisted-rule"
BUG_GUARD = "real-bug"
FAILURE_GUARD = "guard-failure"
_TRUSTED = "trusted-ruff"
"""Stands among the rewrites of a fix that was accepted on ruff's word."""
_UNCHANGED = Verdict.of(fault(PATCH_GUARD, None, "The patch changes nothing. Remove or rewrite the flagged code."))

Lint = Callable[[Module], Sequence[Finding]]
T = TypeVar("T")


@dataclass(frozen=True)
class Shared:
    """One verdict on the fixes for several findings, and each one's share of it.

    `shares` is None if a problem lies on the lines of no finding. `problems` are those on each finding's lines.
    """

    whole: Verdict
    shares: Mapping[Finding, Verdict] | None = None
    problems: Mapping[Finding, Sequence[Problem]] = field(default_factory=dict)


def judge(
    before: Module,
    after: Source,
    findings: Sequence[Finding],
    targets: Sequence[Finding] | None,
    facts: Facts,
    lint: Lint,
) -> Verdict:
    """Judges a new text as a fix for `targets`, or for any of the findings."""

    def decide(module: Module) -> Verdict:
        case = _case(before, module, findings, findings if targets is None else targets, facts, lint)
        problems: list[Problem] = []
        for problem in _problems(case):
            if problem.is_fault:
                return Verdict.of(problem)
            problems.append(problem)
        return _verdict(case, problems, case.changes)

    return _UNCHANGED if after.text == before.source.text else _guarded(after, decide, lambda verdict: verdict)


def judge_together(
    before: Module,
    after: Source,
    findings: Sequence[Finding],
    places: Mapping[Finding, Collection[int]],
    facts: Facts,
    lint: Lint,
) -> Shared:
    """`places` has the old lines that each finding's fix is on. Only `whole` can admit the text: a share without a
    problem has been judged only together with the others."""

    def decide(module: Module) -> Shared:
        case = _case(before, module, findings, list(places), facts, lint)
        problems: list[Problem] = []
        for problem in _problems(case):
            problems.append(problem)
            if problem.is_fault and not case.changes:  # The other guards would only repeat it.
                break
        if not any(problem.is_fault for problem in problems):
            problems += map(findings_guard.still_reported, places.keys() - set(case.fixed))
        at_line: dict[int | None, list[Finding]] = {}
        for finding, lines in places.items():
            for line in lines:
                at_line.setdefault(line, []).append(finding)
        whole = _verdict(case, problems, case.changes)
        if any(problem.line not in at_line for problem in problems):
            return Shared(whole)
        own: dict[Finding, list[Problem]] = {finding: [] for finding in places}
        changes: dict[Finding, list[Change]] = {finding: [] for finding in places}
        for problem in problems:
            for finding in at_line[problem.line]:
                own[finding].append(problem)
        for change in case.changes:
            for finding in {f for line in case.lines_of(change) for f in at_line.get(line, ())}:
                changes[finding].append(change)
        layout = [Change("layout", before.tree)] if case.changes else []
        return Shared(whole, {f: _verdict(case, own[f], changes[f] or layout, f) for f in places}, own)

    return Shared(_UNCHANGED) if after.text == before.source.text else _guarded(after, decide, Shared)


def judge_format(before: Module, after: Source) -> Verdict:
    def decide(module: Module) -> Verdict:
        if problem := next(formatting.check(before, module), None):
            return Verdict.of(problem)
        assumptions = (str(Assumption.POSITIONS), str(Assumption.DOCSTRING_LAYOUT))
        return Verdict("accepted", None, "Changes only the layout.", assumptions=assumptions)

    return _guarded(after, decide, lambda verdict: verdict)


def _case(
    before: Module, after: Module, findings: Sequence[Finding], targets: Sequence[Finding], facts: Facts, lint: Lint
) -> Case:
    listed = {name for finding in targets for name in finding.policy.spellings}
    return Case(before, after, findings, targets, facts, lint, [each for each in SPELLINGS if each.ID in listed])


def _guarded(after: Source, decide: Callable[[Module], T], failed: Callable[[Verdict], T]) -> T:
    try:
        return decide(parsed(after))
    except ParseError as error:
        return failed(Verdict.of(compiles.problem(error)))
    except Exception as error:  # Whatever went wrong, the change must not pass.
        reason = str(error) if isinstance(error, CarvitError) else f"{type(error).__name__}: {excerpt(str(error), 200)}"
        if isinstance(error, RecursionError):
            reason = "The code nests too deeply to be compared."
        return failed(Verdict.of(doubt(FAILURE_GUARD, None, f"The guards could not finish. {reason}")))


def _problems(case: Case) -> Iterator[Problem]:
    for guard in registry.OPENING_GUARDS:
        yield from guard.check(case)
    for change in case.changes:
        yield from REWRITES[change.rewrite].check(case, change)
    for guard in registry.CLOSING_GUARDS:
        yield from guard.check(case)
    if not case.changes and not _is_trusted(case):
        yield _unlisted(case)


def _is_trusted(case: Case) -> bool:
    return case.is_ruffs_fix and all(
        f.can_be_trusted and is_selected(f.code, case.facts.trust_ruff) for f in case.fixed
    )


def _unlisted(case: Case) -> Problem:
    codes, line = {finding.code for finding in case.fixed if not finding.is_unused_binding}, case.hunks[0].old.start
    if len(case.fixed) > 1 and (difference := case.comparison.difference):
        line = getattr(difference.old, "lineno", line)
    listed = ", ".join(sorted(codes))
    if bugs := ", ".join(sorted({f.code for f in case.fixed if f.policy.purpose == "bug"})):
        note = f"{bugs} is a bug, so its fix has to change what the code does. Read the diff, or use `carvit repair`."
        return doubt(BUG_GUARD, line, note)
    if any(finding.policy.purpose == "behaviour" for finding in case.fixed):
        note = f"A fix for {listed} depends on types or changes behaviour, so only a run can support it."
        return doubt(
            UNLISTED_GUARD, line, f"{note} Read the diff, or give `--verify` a command that reaches it.", RUNNING_IT
        )
    note = f"No listed rewrite covers this fix for {listed}, so nothing shows that it keeps the code's meaning."
    return doubt(UNLISTED_GUARD, line, f"{note} Read the diff.", RUNNING_IT)


def _verdict(
    case: Case, problems: Sequence[Problem], changes: Sequence[Change], share: Finding | None = None
) -> Verdict:
    verdict = Verdict.of(*problems) if problems else Verdict("accepted", None, _summary(case, changes))
    if verdict.verdict == "rejected":
        return verdict
    rewrites = tuple(dict.fromkeys(change.rewrite for change in changes))
    assumed = {Assumption.POSITIONS} | {item for rewrite in rewrites for item in REWRITES[rewrite].ASSUMES}
    if not rewrites and verdict.accepted:
        rewrites, assumed = (_TRUSTED,), assumed | {Assumption.RUFF}
    return dataclasses.replace(
        verdict,
        assumptions=tuple(str(item) for item in Assumption if item in assumed),
        rewrites=rewrites,
        cleared=(share,) if share else tuple(case.cleared),
        raised=case.raised_codes,
    )


def _summary(case: Case, changes: Sequence[Change]) -> str:
    if not changes:
        return "Ruff calls this fix safe, and `trust-ruff` takes its word."
    names: dict[str, dict[str, None]] = {}
    for change in changes:
        lost = [binding.name for binding in case.bindings_lost_by(change)]
        marked = [change.node.name] if isinstance(change.node, ast.alias) else []
        names.setdefault(REWRITES[change.rewrite].SUMMARY, {}).update(dict.fromkeys(lost or marked))
    return " ".join(
        summary.format(excerpt(", ".join(f"`{name}`" for name in found), 120)) for summary, found in names.items()
    )
