"""Runs the `verify` command for the fixes of one job. Saves never come here."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.snapshot import Snapshot
from ..core.errors import SourceError
from ..core.verdict import Verdict
from ..fixer.fixer import Verify
from ..notebooks.cells import NOTEBOOK_SUFFIX
from ..system.files import SourceFile

if TYPE_CHECKING:
    from .jobs import Job


class Verifying:
    """A `Verify` for use in a job's threads. It keeps its runs for as long as the settings and buffers stay."""

    def __init__(self, job: "Job") -> None:
        self._job = job
        self._latest: tuple[object, Verify] | None = None

    def __call__(self, snapshot: Snapshot, after: str, verdict: Verdict) -> Verdict:
        from ..receipts import Verifier

        job, fixer = self._job, self._job.project.fixer
        if not (fixer.settings.verify and job.project.is_trusted):
            return verdict
        if self._latest is None or self._latest[0] != (fixer.settings, job.buffers):
            verifier = Verifier(fixer.root, fixer.settings, job.stopped, unsaved(job.buffers, snapshot.path))
            self._latest = (fixer.settings, job.buffers), verifier
        job.report(f"running {fixer.settings.verify}")
        with job.running_code():
            return self._latest[1](snapshot, after, verdict)


def unsaved(buffers: Mapping[Path, str], own: Path) -> dict[Path, str]:
    """The other files that a run would not find on disk as the editor has them."""
    others = (path for path in buffers if path != own.resolve() and path.suffix != NOTEBOOK_SUFFIX)
    return {path: buffers[path] for path in others if _saved(path) != buffers[path]}


def _saved(path: Path) -> str | None:
    with contextlib.suppress(SourceError):
        return SourceFile.read(path).text
    return None
