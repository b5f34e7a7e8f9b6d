"""Fixes files on disk. Each file is written as soon as it is judged, so that later verdicts rest on what is there."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .analysis.module import ParseError
from .batch import Batch
from .config import load_config
from .errors import CarvitError, LintError, SourceError
from .files import SourceFile
from .finding import SYNTAX_ERROR
from .fixer import Fixer
from .project import find_root
from .report import FileReport, Report
from .settings import Mode

Progress = Callable[[str, int, int], None]
"""Told the file in hand, and how many of how many files are done."""

# Verdicts that a fix in another file can change.
_ABOUT_IMPORTS = ("F401", "F811")


@dataclass
class Job:
    """One file with findings. `file` is what is on disk."""

    report: FileReport
    file: SourceFile
    batch: Batch


class Run:
    def __init__(
        self,
        overrides: Mapping[str, object],
        *,
        origin: str = "the arguments",
        write: bool = True,
        judges_all: bool = False,
        progress: Progress = lambda name, done, total: None,
    ) -> None:
        self.overrides = overrides
        self.origin = origin
        self.judges_all = judges_all
        self.progress = progress
        self.report = Report(wrote=write)
        self.jobs: list[Job] = []
        self._fixers: dict[Path, Fixer] = {}

    def fix(self, paths: Sequence[Path], mode: Mode = "logic") -> Report:
        for fixer, files in self._discover(paths).items():
            self.report.checked += len(files)
            if mode == "format":
                self._format(fixer, files)
            else:
                self._fix(fixer, files)
        return self.report

    def settle(self, jobs: list[Job]) -> None:
        """Applies the rules until no file changes: deleting an import in one can leave a name in another unneeded."""
        pending = jobs
        while self._round(pending, lambda batch: batch.settle(marks=False)):
            pending = [j for j in jobs if any(r.finding and r.finding.code in _ABOUT_IMPORTS for r in j.report.kept)]
        self._round(jobs, lambda batch: batch.settle(marks=True))

    def fixer_for(self, path: Path) -> Fixer:
        root = find_root(path, Path.cwd())
        if root not in self._fixers:
            config = load_config(root, self.overrides, self.origin)
            self.report.notices += config.warnings
            self._fixers[root] = Fixer(root, config.settings)
        return self._fixers[root]

    @contextmanager
    def working_on(self, job: Job) -> Iterator[Batch]:
        """Saves what the block does to the batch. If that fails, the file counts as it was, and is left alone."""
        batch, report = job.batch, job.report
        with self._reporting_errors(report):
            yield batch
            text = batch.snapshot.source.text
            if text != report.after and self.report.wrote:
                job.file = job.file.write(text)
            report.after, report.fixed, report.kept = text, list(batch.fixed), batch.kept
        batch.fixer.index.put(report.path, report.after)
        if report.error and self.report.wrote:
            batch.fixer.index.refresh()

    def _discover(self, paths: Sequence[Path]) -> dict[Fixer, list[Path]]:
        named: dict[Fixer, list[Path]] = {}
        for path in map(absolute, paths):
            if not path.exists():
                raise CarvitError(f"No such file or folder: {path}")
            named.setdefault(self.fixer_for(path), []).append(path)
        unique: dict[Path, Path] = {}
        for file in sorted((f for fixer, group in named.items() for f in fixer.ruff.files(group)), key=Path.is_symlink):
            unique.setdefault(file.resolve(), file)
        found: dict[Fixer, list[Path]] = {}
        for file in sorted(unique.values()):
            found.setdefault(self.fixer_for(file), []).append(file)
        return found

    def _fix(self, fixer: Fixer, files: list[Path]) -> None:
        jobs = [job for path in fixer.ruff.with_findings(files) if (job := self._open(fixer, path))]
        jobs = [job for job in jobs if job.batch.snapshot.findings]
        self.jobs += jobs
        proposer = fixer.settings.proposer
        if proposer != "model":
            self.settle(jobs)
        if proposer != "rules":
            wanted = ("rejected", "unsupported")
            open_jobs = [j for j in jobs if proposer == "model" or any(r.status in wanted for r in j.report.kept)]
            self._ask_model(fixer, open_jobs)

    def _round(self, jobs: list[Job], work: Callable[[Batch], None]) -> bool:
        """Says whether any file changed."""
        texts = [job.report.after for job in jobs]
        for done, job in enumerate(jobs):
            if not job.report.error:
                self.progress(job.report.name, done, len(jobs))
                with self.working_on(job) as batch:
                    work(batch)
        return texts != [job.report.after for job in jobs]

    def _ask_model(self, fixer: Fixer, jobs: list[Job]) -> None:
        error = None

        def ask(batch: Batch) -> None:
            nonlocal error
            if error is None or fixer.settings.proposer == "model":
                batch.model_error = error
                batch.ask_model(fixer.settings.proposer)
                error = batch.model_error

        self._round(jobs, ask)
        if error:
            self.report.notices.append(error if fixer.settings.proposer == "model" else f"Used rules only. {error}")

    def _format(self, fixer: Fixer, files: list[Path]) -> None:
        for done, path in enumerate(files):
            if job := self._open(fixer, path):
                self.progress(job.report.name, done, len(files))
                with self.working_on(job) as batch:
                    result = fixer.format(batch.snapshot, fixer.settings.proposer)
                    if result.status == "error" and fixer.settings.proposer == "auto":
                        result = fixer.format(batch.snapshot, "rules")
                    if result.after is None or result.status != "accepted":
                        batch.kept.append(result)
                    elif result.after != result.before:
                        batch.fixed.append(result)
                        batch.snapshot = fixer.advanced(batch.snapshot, result.after)
        self.report.files = [file for file in self.report.files if file.fixed or file.kept or file.error]

    def _open(self, fixer: Fixer, path: Path) -> Job | None:
        report = FileReport(path)
        self.report.files.append(report)
        with self._reporting_errors(report):
            if path.suffix == ".ipynb":
                raise SourceError("Notebooks are not supported.")
            file = SourceFile.read(path)
            report.before = report.after = file.text
            report.encoding = file.encoding
            snapshot = fixer.check(path, file.text)
            if any(finding.code == SYNTAX_ERROR for finding in snapshot.findings):
                _ = snapshot.module  # Raises, naming the error.
            judges_all = self.judges_all or bool(fixer.settings.select) or fixer.settings.proposer == "model"
            return Job(report, file, Batch(fixer, snapshot, judges_all=judges_all))
        return None

    @contextmanager
    def _reporting_errors(self, report: FileReport) -> Iterator[None]:
        try:
            yield
        except (SourceError, LintError) as error:
            report.error, report.is_environment_error = str(error), not isinstance(error, ParseError)


def absolute(path: Path) -> Path:
    """The path without `..` or linked folders. A link to a file stays a link."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
