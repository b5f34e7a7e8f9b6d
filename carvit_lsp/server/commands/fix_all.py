"""Fixes every finding of a document that rules can fix, as one edit. Never asks the model."""

from functools import partial

from ...batch import fix_text
from .. import verdicts
from ..editor import State
from ..jobs import Job, Outcome
from ..state import Server
from .arguments import OnDocument

NAME, TITLE = "carvit.fixAll", "Fix all, guarded"


def fix_all(server: Server, target: OnDocument) -> None:
    async def body(job: Job) -> Outcome:
        after, results = await job.judged(partial(fix_text, job.project.fixer, job.snapshot, job.stopped))
        fixed = sum(result.status == "accepted" for result in results)
        held = [r for r in results if r.status != "accepted" and r.finding and r.finding.is_guarded]
        job.verdict = verdicts.of_batch(job.document, job.source.text, after, results)
        state: State = "unchanged"
        if after != job.source.text:
            await job.apply(after)
            state = "applied"
        elif held:
            state = "review" if any(result.status == "review" for result in held) else "rejected"
        server.diagnostics.add_notes(job.document, held)
        rest = f"; kept {len(held)}: see the {'note' if len(held) == 1 else 'notes'}" if held else ""
        return Outcome(state, f"Fixed {fixed} {'finding' if fixed == 1 else 'findings'}{rest}.")

    server.jobs.start(target.uri, TITLE, body)
