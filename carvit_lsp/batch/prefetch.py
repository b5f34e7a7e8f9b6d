"""Keeps a model server busy: asks about many findings at once, ahead of the batches that apply the answers in turn."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Event

from ..analysis.snapshot import Snapshot
from ..core.errors import Cancelled, CarvitError
from ..core.result import Result
from ..fixer.fixer import Fixer
from .batch import Batch
from .open_file import Progress

_Question = Callable[[Event], Result]


def answers_ahead(fixer: Fixer, batches: Sequence[Batch], progress: Progress) -> dict[Path, list[Result]]:
    proposer = fixer.settings.proposer
    questions = [
        partial(fixer.fix, b.snapshot, finding, proposer) for b in batches for finding in b.questions(proposer)
    ]
    by_file: dict[Path, list[Result]] = {}
    for result in _at_once(fixer, questions, progress):
        by_file.setdefault(result.path, []).append(result)
    return by_file


def formatted_ahead(fixer: Fixer, snapshots: Sequence[Snapshot], progress: Progress) -> dict[Path, Result]:
    questions = [partial(fixer.format, s, "model") for s in snapshots if fixer.settings.proposer == "model"]
    return {result.path: result for result in _at_once(fixer, questions, progress)}


def _at_once(fixer: Fixer, questions: Sequence[_Question], progress: Progress) -> list[Result]:
    """Asks no more once the model fails. A question without an answer here is left to its batch."""
    if fixer.settings.model.concurrency == 1 or len(questions) < 2:
        return []
    from concurrent.futures import ThreadPoolExecutor

    interrupted, failed, results = Event(), Event(), []

    def answer(question: _Question) -> Result | None:
        try:
            result = None if failed.is_set() or interrupted.is_set() else question(interrupted)
        except (Cancelled, CarvitError):
            return None
        if result and result.status == "error":
            failed.set()
        return result

    _ = fixer.model  # One client for all threads.
    with ThreadPoolExecutor(fixer.settings.model.concurrency) as pool:
        try:
            for done, result in enumerate(pool.map(answer, questions), 1):
                progress("Asking the model", done, len(questions))
                results += [result] if result else []
        finally:
            interrupted.set()
    return results
