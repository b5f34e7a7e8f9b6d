"""One file in the hands of a run."""

import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ..analysis.module import ParseError
from ..core.errors import CarvitError, SourceError, excerpt
from ..core.result import Result
from ..notebooks.cells import Cells
from ..notebooks.ipynb import NotebookFile
from ..system.files import SourceFile
from .batch import Batch
from .renumbering import Renumbering
from .report import FileReport

Progress = Callable[[str, int, int], None]
"""Told the file in hand, and how many of how many files are done."""


@dataclass(eq=False)
class OpenFile:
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

    def placed(self, *, is_written: bool) -> FileReport:
        """The report with the line numbers that the user sees."""
        original = Renumbering(self.original, is_notebook=bool(self.notebook))
        seen = Renumbering(self.saved, is_notebook=bool(self.notebook)) if is_written else original
        return dataclasses.replace(
            self.report,
            fixed=[original.placed(result, result.before) for result in self.report.fixed],
            kept=[seen.placed(result, self.saved) for result in self.report.kept],
        )

    def check_writable(self) -> None:
        path = self.report.path
        if SourceFile.read(path).data != self.file.data:
            raise SourceError("Not written: the file changed while it was being fixed. Run again.")
        if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise SourceError("Not written: the file is read-only.")

    def restart(self, text: str, fixed: Sequence[Result]) -> None:
        """Goes on from a text and the fixes that led to it, with a batch that remembers no verdict. Writes nothing."""
        old, report = self.batch, self.report
        snapshot = old.snapshot if old.snapshot.source.text == text else old.fixer.check(report.path, text)
        given = {f.name: getattr(old, f.name) for f in dataclasses.fields(old) if f.init and f.name[0] != "_"}
        self.batch = dataclasses.replace(Batch(**given), snapshot=snapshot, fixed=list(fixed), kept=[])
        if text != self.saved:
            self.saved, report.after = text, report.before if text == self.original else self.whole(text)
            old.fixer.index.put(report.path, report.after)
        report.fixed, report.kept = list(fixed), []


@contextmanager
def reporting_errors(report: FileReport, cells_text: str | None = None) -> Iterator[None]:
    try:
        yield
    except CarvitError as error:
        report.error = Cells.from_text(cells_text).described(str(error)) if cells_text else str(error)
        report.is_environment_error = not isinstance(error, ParseError)
    except Exception as error:  # One file must not stop the rest.
        report.error = f"Carvit failed here, which is a bug: {type(error).__name__}: {excerpt(str(error), 200)}"
        report.is_environment_error = True
