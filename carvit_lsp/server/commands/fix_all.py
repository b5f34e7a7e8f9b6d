"""Fixes every finding of a document that rules can fix, as one edit. Never asks the model."""

from functools import partial

from ...batch.batch import Batch, fix_text
from ...core.finding import Finding
from ...core.result import Result
from ...core.verdict import Verdict
from ...fixer.fixer import Verify
from .. import verdicts
from ..editor import State
from ..jobs import Job, Outcome
from ..state import Server
from .arguments import OnDocument
from .fix import RECEIPT_HINT

NAME, TITLE = "carvit.fixAll", "Fix all, guarded"


def fix_all(server: Server, target: OnDocument) -> None:
    async def body(job: Job) -> Outcome:
        after, results, runs = await job.judged(partial(_fixed, job, job.verifying()))
        server.journals.record(job.project.fixer, "editor", results)
        fixed = sum(result.status == "accepted" for result in results)
        held = [r for r in results if r.status != "accepted" and r.finding and _is_due(r, r.finding)]
        job.verdict = verdicts.of_batch(job.document, job.source.text, after, results, runs)
        state: State = "unchanged"
        if after != job.source.text:
            await job.apply(after)
            state = "applied"
        elif held:
            state = "review" if any(result.status == "review" for result in held) else "rejected"
        server.diagnostics.add_notes(job.document, held)
        rest = f"; kept {len(held)}: see the {'note' if len(held) == 1 else 'notes'}" if held else ""
        return Outcome(
            state, f"Fixed {fixed} {'finding' if fixed == 1 else 'findings'}{rest}.{RECEIPT_HINT if runs else ''}"
        )

    server.jobs.start(target.uri, TITLE, body)


def _is_due(result: Result, finding: Finding) -> bool:
    """Whether the user expects this finding to be fixed, and so is owed a note."""
    return finding.has_rewrite or bool(result.best and result.best.verdict.receipts)


def _fixed(job: Job, verify: Verify | None) -> tuple[str, list[Result], list[Verdict]]:
    """The new text, each finding's result, and the verdicts that have runs behind them.

    What the guards accept is run once, all together. Only if that differs is each fix run alone.
    """
    fixer, snapshot = job.project.fixer, job.snapshot
    after, results = fix_text(fixer, snapshot, job.stopped)
    if verify is None:
        return after, results, []
    fixed = [result for result in results if result.status == "accepted"]
    runs: list[Verdict] = []
    if fixed:
        whole = verify(snapshot, after, Verdict("accepted", None, f"The guards accepted {len(fixed)} of the fixes."))
        if whole.accepted:
            snapshot, runs = fixer.check(snapshot.path, after), [whole]
        else:
            fixed = []
    batch = Batch(fixer, snapshot, job.stopped, verify=verify)
    batch.settle(marks=False)
    batch.settle(marks=True)
    runs += [r.best.verdict for r in (*batch.fixed, *batch.kept) if r.best and r.best.verdict.receipts]
    return batch.snapshot.source.text, [*fixed, *batch.fixed, *batch.kept], runs
