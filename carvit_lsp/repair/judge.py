"""Decides on one answer: first by its text, then by running it. Any guard's first problem ends the matter."""

import ast
import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from ..analysis.module import Module, ParseError
from ..analysis.snapshot import Snapshot
from ..core.errors import excerpt
from ..core.finding import Finding
from ..core.receipt import Receipt
from ..core.source import Source
from ..core.verdict import Problem, Verdict, fault
from ..fixer.fixer import Fixer
from ..guards import PATCH_GUARD
from ..guards.integrity import judge_integrity
from ..guards.outcome import compiles
from ..project.neighbours import ProjectNeighbours
from ..rules import rule_for
from . import dodging, hiding, new_test, old_tests, syntax
from .bugs import is_real_bug
from .conversation import Proposal
from .failure import Failure, lines_in
from .outline import TOP, Outline
from .proposed_repair import ProposedRepair
from .runs import Runs

RUN_GUARD, FINDING_GUARD = "failing-run", "real-bugs"

RUN_BEFORE, RUN_AFTER = "The run, before", "The run, after"
TEST_BEFORE, TEST_AFTER = "The new test, before", "The new test, after"
OLD_BEFORE, OLD_AFTER = "Existing tests, before", "Existing tests, after"

_SILENCERS = ("noqa", "ruff:")


@dataclass(frozen=True)
class Evidence:
    """The runs of one attempt with their titles, in the order in which they were made."""

    title: str
    receipt: Receipt


@dataclass
class Judge:
    """`finding` is a real bug that has to go. `with_index` runs work that consults the project's other files."""

    fixer: Fixer
    snapshot: Snapshot
    runs: Runs
    baseline: Receipt
    finding: Finding | None
    with_index: Callable[[Callable[[], Verdict]], Verdict]
    also: str | None = None
    """Another command, which succeeds and has to go on doing so."""

    @property
    def lines(self) -> list[int]:
        """Where the fault shows."""
        failing = [] if self.baseline.success else lines_in(self.baseline.output, self.runs.name)
        return failing or ([self.finding.line] if self.finding else [])

    @property
    def failed_call(self) -> str:
        """The outermost line of the file in the traceback, if the fault lies deeper."""
        return self.snapshot.source.line(self.lines[0]).strip() if self.lines[1:] else ""

    def __call__(self, proposal: Proposal) -> tuple[Verdict, list[Evidence]]:
        made: list[Evidence] = []
        try:
            problem = next(self._problems(proposal, made), None)
        except RecursionError:
            problem = fault(PATCH_GUARD, None, "The code nests too deeply to be judged.")
        if problem:
            verdict = Verdict.of(problem)
        else:
            run = "still succeeds" if self.baseline.success else "now succeeds"
            note = f"The new test fails before and passes after, and `{self.runs.command}` {run}."
            verdict = Verdict("accepted", None, note)
        receipts = (self.baseline, *(each.receipt for each in made))
        return dataclasses.replace(verdict, evidence="receipt" if made else "static", receipts=receipts), made

    def _problems(self, proposal: Proposal, made: list[Evidence]) -> Iterator[Problem]:
        before, after = self.snapshot.source, Source(proposal.after)
        try:
            new = syntax.compiling(after)
        except ParseError as error:
            yield compiles.problem(error)
            return
        try:
            old: Module | Problem = syntax.compiling(before)
        except ParseError:
            old = syntax.mended(before, after)
        if isinstance(old, Problem):
            yield old
            return
        did_parse = old.source == before
        failure = Failure(old, self.lines if did_parse else [], "" if self.baseline.success else self.baseline.output)
        change = ProposedRepair(Outline(old), Outline(new), failure, ast.parse(proposal.test))
        if did_parse and not change.functions:
            yield fault(PATCH_GUARD, None, "The patch changes no code. Change the lines that go wrong.")
        yield from self._whole(old.source.text, after.text)
        yield from hiding.check(change)
        yield from dodging.check(change)
        yield from self._bugs(after, did_parse)
        yield from new_test.check_text(change.test)
        yield from self._by_running(proposal, change, did_parse, made)

    def _whole(self, before: str, after: str) -> Iterator[Problem]:
        for text in dict.fromkeys([self.snapshot.source.text, before]):
            facts = ProjectNeighbours(self.fixer.index, self.snapshot.path, text)
            verdict = self.with_index(partial(judge_integrity, text, after, (), facts))
            if not verdict.accepted:
                yield Problem(verdict.guard or PATCH_GUARD, verdict.note, verdict.line, verdict.verdict == "rejected")

    def _bugs(self, after: Source, did_parse: bool) -> Iterator[Problem]:
        def counted(snapshot: Snapshot) -> Counter[tuple[str, str]]:
            return Counter((found.code, found.message) for found in snapshot.findings if is_real_bug(found))

        before = self.snapshot.source
        if any(after.text.lower().count(word) > before.text.lower().count(word) for word in _SILENCERS):
            yield fault(FINDING_GUARD, None, "The patch silences ruff. Correct the code instead.")
        had, has = counted(self.snapshot), counted(self.fixer.check(self.snapshot.path, after.text))
        for code, message in has - had if did_parse else ():
            yield fault(FINDING_GUARD, None, f"The patch brings a new bug. {code}: {excerpt(message, 200)}")
        if (finding := self.finding) and not (had - has)[finding.code, finding.message]:
            note = f"The patch leaves {finding.code} on line {finding.line}: {excerpt(finding.message, 200)}"
            yield fault(FINDING_GUARD, finding.line, note)

    def _by_running(
        self, proposal: Proposal, change: ProposedRepair, did_parse: bool, made: list[Evidence]
    ) -> Iterator[Problem]:
        runs, baseline, before, after = self.runs, self.baseline, self.snapshot.source.text, proposal.after

        made.append(Evidence(RUN_AFTER, run := runs.run(after)))
        if not run.success:
            last = excerpt(run.output.strip().rpartition("\n")[2], 200)
            yield fault(RUN_GUARD, None, f"With the patch, `{runs.command}` {run.ending}. {last}".strip())
        if baseline.tests is not None:
            yield from old_tests.check(baseline, run)
        else:
            yield from self._same_so_far(change, run)

        with_patch = runs.test(after, proposal.test)
        made.append(Evidence(TEST_AFTER, with_patch.receipt))
        yield from new_test.check_after(change, with_patch, proposal.expected, self.snapshot.source)
        without = runs.test(before, proposal.test)
        made.append(Evidence(TEST_BEFORE, without.receipt))
        yield from new_test.check_before(change, without, proposal.expected, did_parse)
        again = (new_test.passes(runs.test(text, proposal.test), proposal.expected) for text in (before, after))
        if list(again) != [False, True]:
            yield fault(new_test.ID, None, "The test's result varies from run to run. Give it fixed input.")

        if self.also:
            made.append(Evidence(OLD_AFTER, run := runs.run(after, self.also)))
            if not run.success:
                yield fault(RUN_GUARD, None, f"With the patch, `{self.also}` {run.ending}.")
        for was, now in zip(runs.existing(before, before), runs.existing(after, before), strict=True):
            made += [Evidence(OLD_BEFORE, was), Evidence(OLD_AFTER, now)]
            yield from old_tests.check(was, now)

    def _same_so_far(self, change: ProposedRepair, run: Receipt) -> Iterator[Problem]:
        """What the run printed without meeting the fault was right, and has to stay.

        That cannot be said if the fault lies upstream of the crash, or in code that prints as it goes.
        """
        baseline, failure = self.baseline, change.failure
        raising = {entry.function for entry in change.failing if entry.node in failure.raisers} - {TOP}
        prints = any("print" in entry.names for name in raising for entry in change.before.functions[name])
        is_unreached = baseline.success and self.finding and rule_for(self.finding.code).crashes
        is_local = failure.is_crash and raising and change.functions <= raising | {TOP} and not prints
        if baseline.truncated or not (is_unreached or is_local) or run.stdout.startswith(baseline.stdout):
            return
        if self.runs.run(self.snapshot.source.text).stdout == baseline.stdout:
            pairs = zip_longest(baseline.stdout.split("\n"), run.stdout.split("\n"), fillvalue="")
            was, now = (excerpt(line, 80) for line in next(pair for pair in pairs if pair[0] != pair[1]))
            note = f"The patch changes what already worked: `{baseline.command}` printed `{was}`, and now `{now}`."
            yield fault(RUN_GUARD, None, f"{note} Change the result only for the input that goes wrong.")
