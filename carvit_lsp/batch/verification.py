"""Verifies the fixes of a whole project together.

The fixes are first made in memory, as if every doubt that a run can settle were settled. Then the command runs. Where
it does not bear a fix out, the work goes back to just before that fix, since later verdicts may rest on it.
"""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Literal

from ..analysis.snapshot import Snapshot
from ..core.errors import CarvitError
from ..core.result import Result
from ..core.source import Source, hunks, moved_to
from ..core.verdict import Verdict
from ..fixer.fixer import Fixer
from ..receipts import Runner
from ..receipts.experiment import Experiment
from ..receipts.needs import Step, Texts
from ..receipts.outcome import Outcome
from ..receipts.runner import Files
from .open_file import OpenFile

_Stance = Literal["recall", "hope", "run"]
"""For a proposal that no run has refused: leave its verdict, take it that a run will settle it, or run it now."""


@dataclasses.dataclass(frozen=True)
class _Applied:
    """A step, and the places of its results in the job's list of fixes."""

    job: OpenFile
    step: Step
    results: range


class Verification:
    """A `fixer.Verify` for the batches of `jobs`. Raises CarvitError at once if there is no sandbox."""

    def __init__(self, fixer: Fixer, command: str) -> None:
        self.jobs: dict[Path, OpenFile] = {}
        self._stance: _Stance = "recall"
        runner = Runner(fixer.root, fixer.settings)
        _ = runner.executor, runner.environment
        self.experiment = Experiment(runner, command, self._files)
        self._refused: dict[Path, dict[object, Outcome]] = {}
        self._applied: list[_Applied] = []
        self._lock = Lock()

    def __call__(self, snapshot: Snapshot, after: str, verdict: Verdict) -> Verdict:
        step = Step(snapshot.path, snapshot.source.text, after, verdict)
        if known := self._refusal(step):
            return known.applied_to(verdict)
        if self._stance == "hope" and verdict.can_be_settled:
            return dataclasses.replace(verdict, verdict="accepted")
        if self._stance != "run" or not (verdict.accepted or verdict.can_be_settled):
            return verdict
        with self._lock:
            outcome = self.experiment.outcomes({**self._texts(), step.path: step.before}, [step])[0]
            self._remember(step, outcome)
        return outcome.applied_to(verdict)

    def together(self, jobs: list[OpenFile], work: Callable[[list[OpenFile]], object]) -> None:
        """Leaves the jobs with those of `work`'s fixes that the runs bear out."""
        first, self._applied = self._texts(), []
        try:
            while True:
                self._propose(jobs, work)
                steps = [applied.step for applied in self._applied]
                if any(self._refusal(step) for step in steps) or not self._ends_in(first, steps):
                    raise CarvitError("Carvit lost track of the fixes to verify, which is a bug. None was written.")
                outcomes = self.experiment.outcomes(first, steps) if steps else {}
                refused = [index for index, outcome in outcomes.items() if self._remember(steps[index], outcome)]
                if not refused:
                    break
                jobs = self._go_back(min(refused))
        finally:
            self._stance = "recall"
        for index, applied in enumerate(self._applied):
            fixed, verdict = applied.job.batch.fixed, outcomes[index].applied_to(applied.step.verdict)
            for position in applied.results:
                fixed[position] = fixed[position].judged(verdict)
            applied.job.report.fixed = list(fixed)

    def note(self, job: OpenFile, start: int) -> None:
        """Told that the job's fixes from `start` on are new."""
        fixed = job.report.fixed
        ends = [end for end in range(start + 1, len(fixed)) if fixed[end].after != fixed[end - 1].after]
        for begin, end in zip([start, *ends], [*ends, len(fixed)], strict=True) if fixed[start:] else ():
            result = fixed[begin]
            assert result.best and result.after is not None
            step = Step(job.report.path, result.before, result.after, _without_hope(result.best.verdict))
            self._applied.append(_Applied(job, step, range(begin, end)))

    @contextmanager
    def one_by_one(self) -> Iterator[None]:
        """Each proposal is run as it comes, so that a model hears what differed."""
        self._stance = "run"
        try:
            yield
        finally:
            self._stance = "recall"

    def _propose(self, jobs: list[OpenFile], work: Callable[[list[OpenFile]], object]) -> None:
        """A fix that the guards accept by themselves is better than one that needs a run, so those come first."""
        self._stance = "recall"
        work(jobs)
        hopeful = [
            j
            for j in jobs
            if not j.report.error and any(a.verdict.can_be_settled for r in j.report.kept for a in r.attempts)
        ]
        if hopeful and not self.experiment.trouble:
            self._stance = "hope"
            for job in hopeful:
                job.restart(job.saved, job.report.fixed)
            work([job for job in jobs if job.report.kept or job in hopeful])
            for job in jobs:  # What is held back for a person was never run.
                kept = list(map(_as_judged, job.report.kept))
                job.restart(job.saved, job.report.fixed)
                job.report.kept = job.batch.kept = kept

    def _ends_in(self, first: Texts, steps: list[Step]) -> bool:
        return {**first, **{step.path: step.after for step in steps}} == self._texts()

    def _refusal(self, step: Step) -> Outcome | None:
        refused = self._refused.get(step.path)
        known = refused.get(self._key(step)) if refused else None
        return known if known and _refuses(known, step.verdict) else None

    def _go_back(self, index: int) -> list[OpenFile]:
        earliest = {applied.step.path: applied for applied in reversed(self._applied[index:])}
        del self._applied[index:]
        for applied in earliest.values():
            applied.job.restart(applied.step.before, applied.job.report.fixed[: applied.results.start])
        return [job for path, job in self.jobs.items() if path in earliest]

    def _remember(self, step: Step, outcome: Outcome) -> bool:
        if is_refused := _refuses(outcome, step.verdict):
            self._refused.setdefault(step.path, {})[self._key(step)] = outcome
        return is_refused

    def _key(self, step: Step) -> object:
        """Names a change in a way that fixes on other lines do not alter."""
        before, after = Source(step.before).lines, Source(step.after).lines
        back = hunks(before, Source(self.jobs[step.path].original).lines)
        return tuple(
            (moved_to(h.old.start, back).start, *(before[n - 1] for n in h.old), None, *(after[n - 1] for n in h.new))
            for h in hunks(before, after)
        )

    def _texts(self) -> Texts:
        return {path: job.saved for path, job in self.jobs.items()}

    def _files(self, texts: Texts, paths: set[Path]) -> Files:
        jobs = {path: self.jobs.get(path) for path in texts}
        return {
            path: job.whole(texts[path]).encode(job.file.encoding, "backslashreplace") if job else texts[path]
            for path, job in jobs.items()
            if not job or path in paths or texts[path] != job.original or job.saved != job.original
        }


def _refuses(outcome: Outcome, verdict: Verdict) -> bool:
    return not outcome.applied_to(verdict).accepted


def _as_judged(result: Result) -> Result:
    if not result.best or (verdict := _without_hope(result.best.verdict)) is result.best.verdict:
        return result
    return dataclasses.replace(result.judged(verdict), note=result.note)


def _without_hope(verdict: Verdict) -> Verdict:
    is_hope = verdict.accepted and verdict.doubts and verdict.evidence == "static"
    return dataclasses.replace(verdict, verdict="review") if is_hope else verdict
