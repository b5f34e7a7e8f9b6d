"""Fixes every finding of a document that rules can fix, as one edit. Never asks the model."""

from functools import partial

from ...batch.batch import Batch
from ...batch.engine import Engine
from ...core.finding import Finding
from ...core.result import Result
from .. import verdicts
from ..editor import State
from ..jobs import Job, Outcome
from ..state import Server
from ..verifying import Verifying, verifying
from .arguments import OnDocument
from .fix import RECEIPT_HINT

NAME, TITLE = "carvit.fixAll", "Fix all, guarded"


def fix_all(server: Server, target: OnDocument) -> None:
    async def body(job: Job) -> Outcome:
        after, results = await job.judged(partial(_fixed, job, verifying(server.editor, job)))
        runs = [result.best.verdict for result in results if result.best and result.best.verdict.receipts]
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
    return finding.policy.has_fix or bool(result.best and result.best.verdict.receipts)


def _fixed(job: Job, verifying: Verifying | None) -> tuple[str, list[Result]]:
    engine, batch = Engine(job.project.fixer, job.stopped), Batch(job.snapshot)
    if verifying and (verifier := verifying.verifier(job.snapshot)):
        from ...batch.verification import Verification

        work = Verification(verifier.experiment, engine, [batch], verifier.unsaved).together([batch], engine.settle)
    else:
        work = engine.settle([batch])
    for _ in work:
        batch.check()
    return batch.snapshot.source.text, batch.fixed + batch.kept
