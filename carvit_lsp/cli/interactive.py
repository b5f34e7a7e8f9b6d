"""Walks through the patches that need review, as `git add -p` walks through hunks."""

import dataclasses
import sys

from ..batch import Batch, held
from ..errors import SourceError
from ..finding import Finding
from ..proposers.keep import keep
from ..result import Result
from ..run import Job, Run
from ..source import Source, hunks, moved_to, unified_diff
from .terminal import STATUS_STYLES, Terminal

_HELP = {
    "y": "apply this patch, unverified",
    "n": "leave it for now",
    "a": "yes to this and to all of its kind: the same rule, held back by the same guard",
    "k": "keep the code for good: write a noqa with your reason",
    "q": "leave this and all the rest",
}


def review(run: Run, terminal: Terminal) -> None:
    queue = [(job, result) for job in run.jobs for result in job.report.kept if result.status == "review"]
    queue.sort(key=lambda item: not item[1].suspicion)
    approved: set[tuple[str, str | None]] = set()
    shown: set[str | None] = set()
    for number, (job, stored) in enumerate(queue, 1):
        result = None if job.report.error else _current(job.batch, stored)
        if result is None or result.finding is None or result.after is None or result.after in shown:
            continue
        shown.add(result.after)
        kind = (result.finding.code, result.guard)
        answer = "y" if kind in approved else _ask(terminal, job, result, f"({number}/{len(queue)})")
        if answer == "q":
            break
        if answer == "a":
            approved.add(kind)
        if answer in "ya":
            _apply(run, job, dataclasses.replace(result, status="accepted"), result.after)
        elif answer == "k":
            _keep(run, job, result, result.finding, terminal)
    run.settle([job for job in run.jobs if job.report.fixed or job.report.kept])


def _current(batch: Batch, stored: Result) -> Result | None:
    """The result for the file and the project as they are now. An earlier answer may have changed either."""
    snapshot, old = batch.snapshot, stored.finding
    assert old
    lines = moved_to(old.line, hunks(Source(stored.before).lines, snapshot.source.lines))
    finding = next(
        (f for f in snapshot.findings if (f.code, f.flagged) == (old.code, old.flagged) and f.line in lines), None
    )
    if finding is None:
        return None
    if stored.iterations and stored.best and stored.best.patch:
        after = stored.best.patch.shifted(finding.line - old.line).apply(snapshot.source)
        return held(batch.fixer.rejudge(snapshot, finding, stored, after))
    return held(batch.fixer.fix(snapshot, finding, "rules"))


def _ask(terminal: Terminal, job: Job, result: Result, position: str) -> str:
    assert result.finding
    terminal.say()
    terminal.diff(unified_diff(result.before, result.after or "", job.report.name))
    terminal.say((f"{result.finding.code} ", "bold"), result.finding.message)
    terminal.say((f"review [{result.guard}]" if result.guard else "review", STATUS_STYLES["review"]), f" {result.note}")
    while (answer := (_read(f"{position} Apply, unverified [{','.join(_HELP)},?]? ") or "q")[:1].lower()) not in _HELP:
        for key, meaning in _HELP.items():
            terminal.say((f"{key} - {meaning}", "cyan"))
    return answer


def _keep(run: Run, job: Job, result: Result, finding: Finding, terminal: Terminal) -> None:
    reason = (_read("Reason (Enter for none given): ") or "").strip() or f"kept on purpose ({result.guard or 'review'})"
    batch = job.batch
    # One patch may stand for several findings, as an `__all__` does.
    cleared = result.best.verdict.cleared if result.best else ()
    lines = {found.noqa_line: found for found in (*cleared, finding) if found.code == finding.code}
    try:
        text = batch.snapshot.source.text
        for found in lines.values():
            text = keep(Source(text), found, reason)
    except SourceError as error:
        terminal.say((str(error), "red"))
        return
    _apply(run, job, dataclasses.replace(result, status="accepted", best=None, note=reason), text)


def _apply(run: Run, job: Job, result: Result, text: str) -> None:
    with run.working_on(job) as batch:
        batch.fixed.append(result)
        batch.snapshot = batch.fixer.advanced(batch.snapshot, text)


def _read(prompt: str) -> str | None:
    """A line of input, with a blank one as a space; None at its end or on Ctrl-C."""
    try:
        return input(prompt).strip() or " "
    except (EOFError, KeyboardInterrupt):
        sys.stdout.write("\n")
        return None
