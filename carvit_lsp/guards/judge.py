"""Runs the guards in order, and turns their problems into a verdict."""

import ast
import dataclasses
from collections.abc import Callable, Iterator, Sequence

from ..analysis.module import Module, ParseError
from ..assumptions import Assumption
from ..errors import CarvitError, excerpt
from ..finding import Finding
from ..source import Source
from ..verdict import Problem, Verdict, doubt, fault
from . import formatting, settling
from .case import Case
from .facts import Facts
from .outcome import compiles
from .registry import CLOSING_GUARDS, OPENING_GUARDS, REWRITES

PATCH_GUARD = "patch"
UNLISTED_GUARD = "unlisted-rule"
FAILURE_GUARD = "guard-failure"


def judge(
    before: Module,
    after: Source,
    findings: Sequence[Finding],
    targets: Sequence[Finding] | None,
    facts: Facts,
    lint: Callable[[Module], Sequence[Finding]],
) -> Verdict:
    """The first fault rejects. Without a fault, the first doubt gives `review`."""
    if after.text == before.source.text:
        return Verdict.of(fault(PATCH_GUARD, None, "The patch changes nothing. Remove or rewrite the flagged code."))

    def decide(parsed: Module) -> Verdict:
        case = Case(before, parsed, findings, findings if targets is None else targets, facts, lint)
        doubts = []
        for problem in _problems(case):
            if problem.is_fault:
                return Verdict.of(problem)
            doubts.append(problem)
        return _described(
            case, settling.undecided(case, doubts) if doubts else Verdict("accepted", None, _summary(case))
        )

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
    for guard in OPENING_GUARDS:
        yield from guard.check(case)
    for change in case.changes:
        yield from REWRITES[change.rewrite].check(case, change)
    for guard in CLOSING_GUARDS:
        yield from guard.check(case)
    if not case.changes:
        codes = ", ".join(sorted({finding.code for finding in case.cleared if not finding.is_guarded}))
        note = f"No listed rewrite covers {codes}, so nothing shows that this keeps the code's meaning. Read the diff."
        yield doubt(UNLISTED_GUARD, case.hunks[0].old.start, note)


def _described(case: Case, verdict: Verdict) -> Verdict:
    rewrites = tuple(dict.fromkeys(change.rewrite for change in case.changes))
    assumed = {Assumption.POSITIONS} | {item for rewrite in rewrites for item in REWRITES[rewrite].ASSUMES}
    return dataclasses.replace(
        verdict,
        assumptions=tuple(str(item) for item in Assumption if item in assumed),
        rewrites=rewrites,
        cleared=tuple(case.cleared),
        raised=tuple(sorted({finding.code for finding in case.raised if not finding.is_guarded})),
    )


def _summary(case: Case) -> str:
    names: dict[str, dict[str, None]] = {}
    for change in case.changes:
        lost = [binding.name for binding in case.bindings_lost_by(change)]
        marked = [change.node.name] if isinstance(change.node, ast.alias) else []
        names.setdefault(REWRITES[change.rewrite].SUMMARY, {}).update(dict.fromkeys(lost or marked))
    return " ".join(
        summary.format(excerpt(", ".join(f"`{name}`" for name in found), 120)) for summary, found in names.items()
    )
