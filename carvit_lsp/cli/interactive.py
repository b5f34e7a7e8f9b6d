"""Walks through the patches that need review, as `git add -p` walks through hunks."""

import dataclasses
import re

from ..batch.batch import Batch, held
from ..batch.open_file import OpenFile
from ..batch.renumbering import Renumbering
from ..batch.run import Run
from ..core.errors import SourceError, printable
from ..core.finding import Finding
from ..core.patch import PatchError
from ..core.result import Result
from ..core.source import Source
from ..guards import UNLISTED_GUARD
from ..notebooks.cells import Cells
from ..proposers.noqa import keep
from ..system.terminal import Terminal
from .summary import place

_HELP = {
    "y": "apply this patch, unverified",
    "n": "leave it for now",
    "a": "yes to this and to all of its kind: the same rule, held back by the same guard",
    "k": "keep the code for good: write a noqa with your reason",
    "q": "leave this and all the rest",
}


class _Quit(Exception):
    """The user has quit, or the input has ended."""


class Review:
    def __init__(self, run: Run, terminal: Terminal) -> None:
        self._run = run
        self._terminal = terminal
        self._approved: set[tuple[str, str | None]] = set()
        self._answered: set[tuple[object, ...]] = set()
        self._originals = {job.report.path: Renumbering(job.original, is_notebook=False) for job in run.jobs}
        self._asked = 0
        self._is_settled = True

    def walk(self) -> None:
        try:
            while (queue := self._queue()) or not self._is_settled:
                if queue:
                    self._decide(*queue[0], waiting=len(queue))
                else:
                    self._settle_project()
        except _Quit:
            if not self._is_settled:
                self._settle_project()

    def _queue(self) -> list[tuple[OpenFile, Result]]:
        """One result for each patch that awaits an answer, likely bugs first."""
        patches: dict[tuple[object, ...], tuple[OpenFile, Result]] = {}
        for job in self._run.jobs:
            for result in () if job.report.error else job.report.kept:
                if (
                    result.status == "review"
                    and result.finding
                    and self._key(job, result.finding) not in self._answered
                ):
                    patches.setdefault((job.report.path, result.after), (job, result))
        return sorted(patches.values(), key=lambda item: not item[1].suspicion)

    def _key(self, job: OpenFile, finding: Finding) -> tuple[object, ...]:
        """Names a finding in a way that other edits to its file do not change."""
        line = self._originals[job.report.path].moved(finding, job.batch.snapshot.source).line
        return job.report.path, finding.code, finding.flagged, line

    def _decide(self, job: OpenFile, result: Result, waiting: int) -> None:
        assert result.finding
        cleared = result.best.verdict.cleared if result.best else ()
        same_patch = (other.finding for other in job.report.kept if other.finding and other.after == result.after)
        findings = list(dict.fromkeys([result.finding, *same_patch]))
        self._answered.update(self._key(job, finding) for finding in findings)
        if (fresh := _carried_over(job.batch, result, result.finding)).after is None:
            return
        self._asked += 1
        self._show(job, fresh)
        kind = (result.finding.code, fresh.guard)
        position = f"({self._asked}/{self._asked + waiting - 1})"
        if kind in self._approved:
            self._terminal.say(f"{position} Yes, as for all of its kind.")
        answer = "y" if kind in self._approved else self._ask(position)
        if answer == "a":
            self._approved.add(kind)
        if answer in "ya":
            self._apply(
                job, fresh, list(dict.fromkeys([*findings, *(f for f in cleared if f.is_unused_binding)])), fresh.after
            )
        elif answer == "k":
            self._keep(job, fresh, findings)

    def _show(self, job: OpenFile, result: Result) -> None:
        shown = Renumbering(job.saved, is_notebook=bool(job.notebook)).placed(result, job.saved)
        assert shown.finding
        self._terminal.say()
        self._terminal.say(
            (place(job.report.name, shown.finding), "bold"), f" {shown.finding.code} {shown.finding.message}"
        )
        self._terminal.verdict("review", shown.guard, shown.note, indent=2)
        print_change(self._terminal, job, job.saved, result.after or "")

    def _ask(self, position: str) -> str:
        while (answer := self._read(f"{position} Apply, unverified [{','.join(_HELP)},?]? ")[:1].lower()) not in _HELP:
            for key, meaning in _HELP.items():
                self._terminal.say((f"{key} - {meaning}", "cyan"))
        if answer == "q":
            raise _Quit
        return answer

    def _read(self, prompt: str) -> str:
        try:
            return input(prompt).strip()
        except (EOFError, KeyboardInterrupt) as error:
            self._terminal.say()
            raise _Quit from error

    def _keep(self, job: OpenFile, result: Result, findings: list[Finding]) -> None:
        # The note's first sentence says why, before its advice. One with a line number would go stale.
        why = re.split(r"(?<=\.) (?=[A-Z])", result.note)[0]
        is_lasting = result.guard != UNLISTED_GUARD and not re.search(r"[Ll]ine \d|:\d", why)
        default = why if is_lasting else "kept on purpose"
        reason = self._read(f"Reason [{printable(default)}]: ") or default
        text = job.saved
        try:
            for finding in {(finding.code, finding.noqa_line): finding for finding in findings}.values():
                text = keep(Source(text), finding, reason)
        except SourceError as error:
            self._terminal.say((str(error), "red"))
            return
        print_change(self._terminal, job, job.saved, text)
        self._apply(job, dataclasses.replace(result, best=None, note=reason), findings, text)

    def _apply(self, job: OpenFile, result: Result, findings: list[Finding], text: str) -> None:
        by_model = self._by_model([job])
        with self._run.working_on(job) as batch:
            batch.fixed += [dataclasses.replace(result, status="accepted", finding=finding) for finding in findings]
            batch.snapshot = batch.fixer.advanced(batch.snapshot, text)
        self._is_settled = False
        self._settle([job], by_model)
        if job.report.error:
            self._terminal.say((job.report.error, "red"))

    def _settle_project(self) -> None:
        jobs = [job for job in self._run.jobs if job.report.kept]
        self._settle(jobs, self._by_model(jobs))
        self._is_settled = True

    def _by_model(self, jobs: list[OpenFile]) -> dict[tuple[object, ...], Result]:
        return {self._key(job, r.finding): r for job in jobs for r in job.report.kept if r.finding and r.iterations}

    def _settle(self, jobs: list[OpenFile], by_model: dict[tuple[object, ...], Result]) -> None:
        """Applies and shows the fixes that an answer has exposed, and keeps the model's patches in the queue."""
        texts = [job.saved for job in jobs]
        self._run.settle(jobs)
        for job, text in zip(jobs, texts, strict=True):
            if job.saved != text:
                self._terminal.say(("That allowed a guarded fix:", "green"))
                print_change(self._terminal, job, text, job.saved)
            for position, result in enumerate(() if job.report.error else job.report.kept):
                if result.finding and (earlier := by_model.get(self._key(job, result.finding))):
                    carried = _carried_over(job.batch, earlier, result.finding)
                    job.report.kept[position] = carried if carried.status == "review" else result


def print_change(terminal: Terminal, job: OpenFile, before: str, after: str) -> None:
    if job.notebook:
        terminal.cell_diffs(Cells.from_text(before).sources, Cells.from_text(after).sources, job.report.name)
    else:
        terminal.diff(before, after, job.report.name)


def _carried_over(batch: Batch, stored: Result, finding: Finding) -> Result:
    """The result for the file and the project as they are now. An earlier answer may have changed either."""
    snapshot = batch.snapshot
    if not (stored.iterations and stored.finding and stored.best and stored.best.patch):
        return held(batch.fixer.fix(snapshot, finding, "rules", verify=batch.verify))
    # The model's patch is numbered for the text that it was written for.
    written_for = Renumbering(stored.before, is_notebook=False).moved(finding, snapshot.source)
    try:
        after = stored.best.patch.shifted(finding.line - written_for.line).apply(snapshot.source)
    except PatchError:
        return held(batch.fixer.fix(snapshot, finding, "rules", verify=batch.verify))
    return held(batch.fixer.rejudge(snapshot, finding, stored, after))
