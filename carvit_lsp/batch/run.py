"""Fixes files on disk. Each is written as soon as it is judged or, with a `verify` command, as that has run."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.snapshot import Snapshot
from ..core.errors import CarvitError
from ..core.finding import SYNTAX_ERROR
from ..core.result import Result
from ..core.settings import Mode
from ..core.source import Source
from ..fixer.fixer import Fixer
from ..journal import Journal
from ..notebooks.cells import NOTEBOOK_SUFFIX
from ..notebooks.ipynb import NotebookFile
from ..project import find_root
from ..system.config import load_config
from ..system.files import SourceFile
from .batch import Batch
from .discovery import discover, within
from .open_file import OpenFile, Progress, reporting_errors
from .parallel import head_start
from .prefetch import answers_ahead, formatted_ahead
from .report import FileReport, Report

if TYPE_CHECKING:
    from .verification import Verification

# Verdicts that a fix in another file can change.
_ABOUT_IMPORTS = ("F401", "F811")
_MOST_CHARACTERS_WITH_TREES = 1_500_000


class Run:
    def __init__(
        self,
        overrides: Mapping[str, object],
        *,
        origin: str = "the arguments",
        write: bool = True,
        judges_all: bool = False,
        door: str = "fix",
        may_fork: bool = False,
    ) -> None:
        self.may_fork = may_fork
        """Only for a program of our own: a caller's threads and locks would not survive."""
        self.overrides = overrides
        self.origin = origin
        self.judges_all = judges_all
        self.progress: Progress = lambda name, done, total: None
        self.report = Report(wrote=write)
        """Its results are numbered as they were found. See `outcome`."""
        self.jobs: list[OpenFile] = []
        self._fixers: dict[Path, Fixer] = {}
        self._door = door
        self._journals: dict[Fixer, Journal] = {}
        self._verifications: dict[Fixer, Verification] = {}
        self._holding: Verification | None = None
        self._given: dict[Path, bytes] = {}

    def fix(
        self, paths: Sequence[Path], mode: Mode = "logic", *, since: str | None = None, force_exclude: bool = False
    ) -> None:
        named = list(map(absolute, paths))
        for fixer, files in discover(named, self.fixer_for, since, force_exclude).items():
            self.report.checked += len(files)
            if mode == "format":
                self._format(fixer, fixer.ruff.to_format(files, [] if force_exclude else named))
            else:
                flagged = fixer.ruff.with_findings(within(fixer.root, named), force_exclude=force_exclude)
                self._fix(fixer, [file for file in files if flagged is None or file in flagged])

    def fix_bytes(self, path: Path, data: bytes, mode: Mode = "logic", *, force_exclude: bool = False) -> bytes:
        """Fixes a file's contents as if they were saved at `path`, and writes nothing."""
        path = absolute(path)
        fixer, self._given[path] = self.fixer_for(path), data
        if force_exclude and fixer.ruff.excludes(path):
            return data
        self.report.checked += 1
        (self._format if mode == "format" else self._fix)(fixer, [path])
        return next((job.file.data for job in self.jobs), data)

    def outcome(self) -> Report:
        """Ends the run. The report has the line numbers that the user sees, and a fixed finding its original place."""
        for fixer in self._fixers.values():
            for notice in fixer.notices:
                self._notice(notice)
            reports = [job.report for job in self.jobs if job.batch.fixer is fixer]
            with self.journal(fixer) as journal:
                journal.record(result for report in reports for result in (*report.fixed, *report.kept))
        for verification in self._verifications.values():
            if trouble := verification.experiment.trouble:
                self._notice(f"{trouble}. Only what the guards accept by themselves counts as fixed.")
        placed = {job.report.path: job.placed(is_written=self.report.wrote) for job in self.jobs}
        files = [placed.get(file.path, file) for file in self.report.files]
        return dataclasses.replace(self.report, files=[f for f in files if f.fixed or f.kept or f.error])

    def settle(self, jobs: list[OpenFile]) -> None:
        """Applies the rules until no file changes: deleting an import in one can leave a name in another unneeded."""
        for fixer in dict.fromkeys(job.batch.fixer for job in jobs):
            self._verified([job for job in jobs if job.batch.fixer is fixer], self._settle)

    def fixer_for(self, path: Path) -> Fixer:
        root = find_root(path, Path.cwd())
        if root not in self._fixers:
            config = load_config(root, self.overrides, self.origin)
            self.report.notices += config.warnings
            self._fixers[root] = Fixer(root, config.settings)
        return self._fixers[root]

    @contextmanager
    def journal(self, fixer: Fixer) -> Iterator[Journal]:
        """The project's journal. A fault in it becomes a notice."""
        if fixer not in self._journals:
            run = next((journal.run for journal in self._journals.values()), None)
            self._journals[fixer] = Journal(fixer.root, fixer.settings, self._door, run=run)
        try:
            yield self._journals[fixer]
        finally:
            if fault := self._journals[fixer].fault:
                self._notice(fault)

    @contextmanager
    def working_on(self, job: OpenFile) -> Iterator[Batch]:
        """Saves what the block does to the batch. If that fails, the file counts as it was, and is left alone."""
        batch, report = job.batch, job.report
        with reporting_errors(report, job.saved if job.notebook else None):
            yield batch
            if (text := batch.snapshot.source.text) != job.saved:
                after = job.whole(text)
                self._write(job, after, only_try=bool(self._holding))
                job.saved, report.after = text, after
            known, report.fixed, report.kept = len(report.fixed), list(batch.fixed), batch.kept
            if self._holding:
                self._holding.note(job, known)
        batch.fixer.index.put(report.path, report.after)
        if report.error and self.report.wrote and not self._holding:
            batch.fixer.index.refresh()

    def _write(self, job: OpenFile, text: str, *, only_try: bool) -> None:
        if not self.report.wrote:
            return
        new, is_on_disk = job.file.holding(text), job.report.path not in self._given
        if is_on_disk and only_try:
            job.check_writable()
        elif is_on_disk:
            with self.journal(job.batch.fixer) as journal, journal.writing(job.report.path, job.file.data, new.data):
                job.file.write(text)
        job.file = job.file if only_try else new

    def _verified(self, jobs: list[OpenFile], work: Callable[[list[OpenFile]], object]) -> None:
        """Does work on one project. With a `verify` command, all that it bears out is written at the end, or none."""
        if not (verification := self._verifications.get(jobs[0].batch.fixer) if jobs else None):
            work(jobs)
            return
        earlier = {job: (job.saved, job.report.fixed) for job in jobs}
        unwritten, self._holding = jobs, verification
        try:
            verification.together(jobs, work)
            for only_try in (True, False):
                for job in (job for job in jobs if job.saved != earlier[job][0]):
                    with reporting_errors(job.report):
                        self._write(job, job.report.after, only_try=only_try)
                        continue
                    self._notice("Fixes that were verified together with those of a file in error were not written.")
                    return
            unwritten = []
        finally:
            self._holding = None
            for job in unwritten:
                if job.saved != earlier[job][0] and job.file.text != job.report.after:
                    job.restart(*earlier[job])

    def _take_on(self, fixer: Fixer, jobs: list[OpenFile]) -> None:
        if fixer.settings.verify and jobs:
            from .verification import Verification

            verification = Verification(fixer, fixer.settings.verify)
            verification.experiment.announce = lambda: self.progress(f"Running {fixer.settings.verify}", 0, 1)
            self._verifications[fixer] = verification
            for job in jobs:
                verification.jobs[job.report.path] = job
                job.batch.verify, job.batch.judges_all = verification, True
        self.jobs += jobs

    def _fix(self, fixer: Fixer, files: list[Path]) -> None:
        jobs = [job for path in files if (job := self._open(fixer, path)) and job.batch.snapshot.findings]
        self._take_on(fixer, jobs)
        proposer = fixer.settings.proposer
        if proposer != "model":
            if self.may_fork and not fixer.settings.verify:
                self._start_on_all_cores(fixer, jobs)
            self.settle(jobs)
        if proposer != "rules":
            wanted = ("rejected", "unsupported")
            open_jobs = [j for j in jobs if proposer == "model" or any(r.status in wanted for r in j.report.kept)]
            self._ask_model(fixer, open_jobs)

    def _start_on_all_cores(self, fixer: Fixer, jobs: list[OpenFile]) -> None:
        with suppress(CarvitError, OSError), closing(head_start(fixer, [job.batch for job in jobs])) as started:
            for done, (place, progress) in enumerate(started):
                self.progress(jobs[place].report.name, done, len(jobs))
                with self.working_on(jobs[place]) as batch:
                    batch.take_over(progress)

    def _settle(self, jobs: list[OpenFile]) -> None:
        pending = jobs
        while self._round(pending, lambda batch: batch.settle(marks=False)):
            pending = [j for j in jobs if any(r.finding and r.finding.code in _ABOUT_IMPORTS for r in j.report.kept)]
        self._round(jobs, lambda batch: batch.settle(marks=True))

    def _round(self, jobs: list[OpenFile], work: Callable[[Batch], None]) -> bool:
        """Says whether any file changed."""
        texts = [job.saved for job in jobs]
        for done, (job, characters) in enumerate(zip(jobs, accumulate(map(len, texts)), strict=True)):
            if not job.report.error:
                self.progress(job.report.name, done, len(jobs))
                with self.working_on(job) as batch:
                    work(batch)
                if characters > _MOST_CHARACTERS_WITH_TREES:
                    batch.rest()
        return texts != [job.saved for job in jobs]

    def _ask_model(self, fixer: Fixer, jobs: list[OpenFile]) -> None:
        error = None
        ahead = answers_ahead(fixer, [job.batch for job in jobs if not job.report.error], self.progress)

        def ask(batch: Batch) -> None:
            nonlocal error
            if error is None or fixer.settings.proposer == "model":
                if self.report.wrote:  # Models are slow, and people go on editing other files meanwhile.
                    fixer.index.refresh()
                batch.model_error = error
                batch.ask_model(fixer.settings.proposer, ahead.get(batch.snapshot.path, ()))
                error = batch.model_error

        verification = self._verifications.get(fixer)
        with verification.one_by_one() if verification else nullcontext():
            self._round(jobs, ask)
        if error:
            self._notice(error if fixer.settings.proposer == "model" else f"Used rules only. {error}")

    def _format(self, fixer: Fixer, files: list[Path]) -> None:
        proposer = fixer.settings.proposer
        proposed: dict[Path, Result] = {}

        def format_(batch: Batch) -> None:
            nonlocal proposer
            path = batch.snapshot.path
            result = proposed.get(path) or fixer.format(batch.snapshot, proposer)
            if result.status == "error" and proposer == "auto":
                self._notice(f"Used rules only. {result.note}")
                result = fixer.format(batch.snapshot, proposer := "rules")
            proposed[path] = result
            if batch.verify and result.best and result.status == "accepted":
                result = result.judged(batch.verify(batch.snapshot, result.after or "", result.best.verdict))
            after = result.after if result.status == "accepted" else None
            if after != result.before:
                (batch.kept if after is None else batch.fixed).append(result)
            # A fresh snapshot frees the tree.
            batch.snapshot = Snapshot(path, Source(result.before if after is None else after), ())

        jobs = [job for path in files if (job := self._open(fixer, path))]
        self._take_on(fixer, jobs)
        proposed |= formatted_ahead(fixer, [job.batch.snapshot for job in jobs], self.progress)
        self._verified(jobs, lambda jobs: self._round([job for job in jobs if not job.batch.fixed], format_))

    def _open(self, fixer: Fixer, path: Path) -> OpenFile | None:
        report = FileReport(path)
        self.report.files.append(report)
        notebook = None
        with reporting_errors(report):
            file = SourceFile.decode(path, self._given[path]) if path in self._given else SourceFile.read(path)
            report.before = report.after = file.text
            report.encoding = file.encoding
            notebook = NotebookFile(file.text) if path.suffix == NOTEBOOK_SUFFIX else None
        if report.error or (notebook and not notebook.is_python):
            return None
        text = notebook.cells.text if notebook else file.text
        with reporting_errors(report, text if notebook else None):
            snapshot = fixer.check(path, text)
            if any(finding.code == SYNTAX_ERROR for finding in snapshot.findings):
                _ = snapshot.module  # Raises, naming the error.
            judges_all = self.judges_all or bool(fixer.settings.select) or fixer.settings.proposer == "model"
            return OpenFile(report, file, notebook, Batch(fixer, snapshot, judges_all=judges_all), text, text)
        return None

    def _notice(self, notice: str) -> None:
        if notice not in self.report.notices:
            self.report.notices.append(notice)


def absolute(path: Path) -> Path:
    """The path without `..` or linked folders. A link to a file stays a link."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
