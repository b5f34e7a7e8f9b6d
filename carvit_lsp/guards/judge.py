"""Runs the guards in order, and turns their problems into a verdict."""

import ast
import dataclasses
from collections.abc import Callable, Iterator, Sequence

from ..analysis.module import Module, ParseError
from ..core.assumptions import Assumption
from ..core.errors import CarvitError, excerpt
from ..core.evidence import RUNNING_IT
from ..core.finding import Finding
from ..core.rules import BUG_RULES, RECEIPT_RULES, RULES_OF, is_selected
from ..core.source import Source
from ..core.verdict import Problem, Verdict, doubt, fault
from . import formatting, registry
from .case import Case
from .facts import Facts
from .outcome import compiles
from .registry import REWRITES, SPELLINGS

PATCH_GUARD = "patch"
UNLISTED_GUARD = "unlisted-rule"
BUG_GUARD = "real-bug"
FAILURE_GUARD = "guard-failure"
_TRUSTED = "trusted-ruff"
"""Stands among the rewrites of a fix that was accepted on ruff's word."""


def judge(
    before: Module,
    after: Source,
    findings: Sequence[Finding],
    targets: Sequence[Finding] | None,
    facts: Facts,
    lint: Callable[[Module], Sequence[Finding]],
    on_problem: Callable[[Problem], None] | None = None,
) -> Verdict:
    """The first fault rejects. Without a fault, the first doubt gives `review`. `on_problem` hears of them all."""
    if after.text == before.source.text:
        return Verdict.of(fault(PATCH_GUARD, None, "The patch changes nothing. Remove or rewrite the flagged code."))
    wanted = findings if targets is None else targets
    codes = {finding.code for finding in wanted}
    spellings = [spelling for spelling in SPELLINGS if not codes.isdisjoint(RULES_OF[spelling.ID])]

    def decide(parsed: Module) -> Verdict:
        case = Case(before, parsed, findings, wanted, facts, lint, spellings)
        problems: list[Problem] = []
        for problem in _problems(case):
            if on_problem:
                on_problem(problem)
            problems.append(problem)
            if problem.is_fault and not (on_problem and case.changes):
                break
        if first_fault := next((problem for problem in problems if problem.is_fault), None):
            return Verdict.of(first_fault)
        return _described(case, Verdict.of(*problems) if problems else Verdict("accepted", None, _summary(case)))

    return _guarded(after, decide)


def judge_format(before: Module, after: Source) -> Verdict:
    def decide(parsed: Module) -> Verdict:
        if problem := next(formatting.check(before, parsed), None):
            return Verdict.of(problem)
        assumptions = (str(Assumption.POSITIONS), str(Assumption.DOCSTRING_LAYOUT))
        return Verdict("accepted", None, "Changes only the layout.", assumptions=assumptions)

    return _guarded(after, decide)


def _guarded(after: Source, decide: Callable[[Module], Verdict]) -> Verdict:
    try:
        return decide(Module(after))
    except ParseError as error:
        return Verdict.of(compiles.problem(error))
    except Exception as error:  # Whatever went wrong, the change must not pass.
        reason = str(error) if isinstance(error, CarvitError) else f"{type(error).__name__}: {excerpt(str(error), 200)}"
        if isinstance(error, RecursionError):
            reason = "The code nests too deeply to be compared."
        return Verdict.of(doubt(FAILURE_GUARD, None, f"The guards could not finish. {reason}"))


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
    listed = ", ".join(sorted(codes))
    if bugs := ", ".join(sorted(codes & BUG_RULES)):
        note = f"{bugs} is a bug, so its fix has to change what the code does. Read the diff, or use `carvit repair`."
        return doubt(BUG_GUARD, line, note)
    if codes & RECEIPT_RULES:
        note = f"A fix for {listed} depends on types or changes behaviour, so only a run can support it."
        return doubt(
            UNLISTED_GUARD, line, f"{note} Read the diff, or give `--verify` a command that reaches it.", RUNNING_IT
        )
    note = f"No listed rewrite covers this fix for {listed}, so nothing shows that it keeps the code's meaning."
    return doubt(UNLISTED_GUARD, line, f"{note} Read the diff.", RUNNING_IT)


def _described(case: Case, verdict: Verdict) -> Verdict:
    rewrites = tuple(dict.fromkeys(change.rewrite for change in case.changes))
    assumed = {Assumption.POSITIONS} | {item for rewrite in rewrites for item in REWRITES[rewrite].ASSUMES}
    if not rewrites and verdict.accepted:
        rewrites, assumed = (_TRUSTED,), assumed | {Assumption.RUFF}
    return dataclasses.replace(
        verdict,
        assumptions=tuple(str(item) for item in Assumption if item in assumed),
        rewrites=rewrites,
        cleared=tuple(case.cleared),
        raised=tuple(sorted({finding.code for finding in case.raised if not finding.is_unused_binding})),
    )


def _summary(case: Case) -> str:
    if not case.changes:
        return "Ruff calls this fix safe, and `trust-ruff` takes its word."
    names: dict[str, dict[str, None]] = {}
    for change in case.changes:
        lost = [binding.name for binding in case.bindings_lost_by(change)]
        marked = [change.node.name] if isinstance(change.node, ast.alias) else []
        names.setdefault(REWRITES[change.rewrite].SUMMARY, {}).update(dict.fromkeys(lost or marked))
    return " ".join(
        summary.format(excerpt(", ".join(f"`{name}`" for name in found), 120)) for summary, found in names.items()
    )
