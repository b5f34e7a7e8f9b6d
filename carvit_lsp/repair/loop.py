"""The propose-run-retry loop of a repair. It reads the project, and writes nothing."""

import dataclasses
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event

from ..analysis.snapshot import Snapshot
from ..core.errors import CarvitError, ModelError, SourceError, excerpt
from ..core.finding import SYNTAX_ERROR, Finding
from ..core.patch import PatchError
from ..core.receipt import Receipt
from ..core.result import Attempt
from ..core.verdict import Verdict, fault
from ..fixer.fixer import Fixer
from ..guards import PATCH_GUARD
from ..notebooks.cells import NOTEBOOK_SUFFIX
from . import prompt
from .bugs import is_real_bug
from .conversation import Conversation, Proposal
from .judge import Judge
from .report import Repair, Try
from .runs import Runs

OnStep = Callable[[str, tuple[int, int] | None], None]
"""Told what is under way, and which attempt of how many it belongs to."""

_NOT_STARTED = (126, 127)
_PYTEST_MISUSE = (4, 5)


def repair(
    fixer: Fixer,
    snapshot: Snapshot,
    finding: Finding | None = None,
    *,
    earlier: Proposal | None = None,
    buffers: Mapping[Path, str] = {},
    with_index: Callable[[Callable[[], Verdict]], Verdict] = lambda work: work(),
    cancel: Event | None = None,
    on_step: OnStep = lambda what, attempt: None,
) -> Repair:
    """Makes the `verify` command, or else the file itself, run. A chosen `finding` has to go as well.

    An `earlier` proposal is judged in place of asking the model.
    Raises Cancelled once `cancel` is set, and CarvitError if nothing can be run.
    """
    if snapshot.path.suffix in (NOTEBOOK_SUFFIX, ".pyi"):
        raise SourceError("A repair runs the file, so it needs a Python script or module.")
    cancel, source, settings = cancel or Event(), snapshot.source, fixer.settings
    runs = Runs(fixer, snapshot.path, source.text, settings.verify, buffers, cancel)
    on_step(f"running {runs.command}", None)
    baseline = runs.run(source.text)
    _check_started(baseline)
    bugs = sorted(filter(is_real_bug, snapshot.findings), key=lambda bug: bug != finding)
    finding = finding or (bugs[0] if bugs and baseline.success else None)
    outcome = Repair(snapshot.path, runs.name, source.text, baseline, finding)
    if baseline.success and not finding:
        return outcome
    if not any(bug.code == SYNTAX_ERROR for bug in bugs):
        _ = snapshot.module  # Raises for syntax that is newer than Carvit's own Python.

    judge = Judge(fixer, snapshot, runs, baseline, finding, with_index)
    shown = [*(bug.line for bug in reversed(bugs[:1])), *judge.lines]
    task = prompt.task(runs.name, source, baseline, shown, bugs, settings.model.context)
    conversation = Conversation(fixer.model, source, task)
    judged: dict[Proposal, Try] = {}
    for number in range(1, 2 if earlier else settings.max_attempts + 1):
        start, attempt = time.perf_counter(), (number, settings.max_attempts)
        on_step(f"asking {settings.model.name}, attempt {number} of {settings.max_attempts}", attempt)
        try:
            proposal = earlier or conversation.ask(cancel)
        except PatchError as error:
            tried = Try(Attempt("model", Verdict.of(fault(PATCH_GUARD, None, str(error)))))
        except ModelError as error:
            return dataclasses.replace(outcome, error=str(error))
        else:
            if not (is_repeat := proposal in judged):
                on_step(f"testing attempt {number} of {settings.max_attempts}", attempt)
                verdict, runs_made = judge(proposal)
                judged[proposal] = Try(Attempt("model", verdict, proposal.patch, proposal.after), proposal, runs_made)
            tried = judged[proposal].noting(is_repeat=is_repeat)
        tried = tried.noting(seconds=time.perf_counter() - start, tokens=conversation.tokens)
        outcome = dataclasses.replace(outcome, tries=(*outcome.tries, tried))
        if tried.attempt.verdict.verdict != "rejected":  # No other answer can settle a doubt.
            break
        conversation.tell(tried.attempt.verdict.note, tried.runs[-1].receipt.output if tried.runs else None)
    return outcome


def _check_started(run: Receipt) -> None:
    """No patch mends a command that is mistyped."""
    is_misused = run.exit_code in _PYTEST_MISUSE and "pytest" in run.command and "Traceback" not in run.output
    is_missing = (
        any(words in run.stderr for words in (": can't open file ", ": No module named "))
        and "Traceback" not in run.output
    )
    if run.exit_code in _NOT_STARTED or (is_misused and "conftest" not in run.output) or is_missing:
        said = excerpt(run.output, 300)
        raise CarvitError(
            f"`{run.command}` {run.ending} before it ran your code. It starts at the project's root. {said}"
        )
