"""One file in the hands of a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from .batch import Batch
from .files import SourceFile
from .ipynb import NotebookFile
from .report import FileReport
from .result import Result


@dataclass(eq=False)
class Job:
    """`file` is what is on disk. `original` and `saved` are texts as the batch has them: for a notebook, its cells."""

    report: FileReport
    file: SourceFile
    notebook: NotebookFile | None
    batch: Batch
    original: str
    saved: str

    def whole(self, text: str) -> str:
        """The file's text for one of the batch's."""
        return self.notebook.with_sources(self.notebook.cells.split(text)) if self.notebook else text

    def restart(self, text: str, fixed: Sequence[Result]) -> None:
        """Goes on from a text and the fixes that led to it, with a batch that remembers no verdict. Writes nothing."""
        old, report = self.batch, self.report
        snapshot = old.snapshot if old.snapshot.source.text == text else old.fixer.check(report.path, text)
        self.batch = Batch(
            old.fixer, snapshot, judges_all=old.judges_all, wanted=old.wanted, verify=old.verify, fixed=list(fixed)
        )
        if text != self.saved:
            self.saved, report.after = text, report.before if text == self.original else self.whole(text)
            old.fixer.index.put(report.path, report.after)
        report.fixed, report.kept = list(fixed), []
