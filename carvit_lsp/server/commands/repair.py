"""Repairs a file that fails, or one real bug in it. This runs the project's code, so it needs a trusted folder."""

import dataclasses
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ...core.errors import CarvitError, SettingsError
from ...core.finding import SYNTAX_ERROR, Finding
from .. import verdicts
from ..background import in_thread
from ..jobs import Job, Outcome
from ..state import Server
from ..verifying import unsaved
from .arguments import OnDocument

if TYPE_CHECKING:
    from ...repair.report import Repair

NAME, TITLE, FILE_TITLE = "carvit.repair", "Repair…", "Repair this file…"


@dataclass(frozen=True)
class Repairing(OnDocument):
    finding: str = ""


def repair(server: Server, target: Repairing) -> None:
    async def body(job: Job) -> Outcome:
        finding = job.finding(target.finding) if target.finding else None
        job.drop_deadline()
        outcome = await _repaired(job, finding)
        server.journals.record(job.project.fixer, "repair", [outcome.result()])
        if outcome.error or outcome.tries:
            server.editor.set_model(job.project.fixer.settings.model, "unavailable" if outcome.error else "ready")
        while outcome.after is not None and job.buffers != job.open_buffers():
            job.project = await server.projects.of(job.document)
            outcome = await _repaired(job, finding, earlier=outcome)
        job.verdict = verdicts.of_repair(job.document, outcome)
        if outcome.after is not None:
            await job.apply(outcome.after)
            return Outcome("applied", f"Repaired. {outcome.note}")
        if outcome.error or not outcome.tries:
            return Outcome("error" if outcome.error else "unchanged", outcome.note)
        if outcome.finding and outcome.finding.code != SYNTAX_ERROR:
            result = dataclasses.replace(outcome.result(), finding=outcome.finding, status="rejected")
            server.diagnostics.add_notes(job.document, [result])
        return Outcome("rejected", f"Not repaired. {outcome.note}")

    server.jobs.start(target.uri, TITLE.removesuffix("…"), body)


async def _repaired(job: Job, finding: Finding | None, earlier: "Repair | None" = None) -> "Repair":
    project = job.project
    if fault := project.fault or project.model_fault:
        raise SettingsError(fault)
    if job.document.path is None:
        raise CarvitError("A repair runs the file in its project. Save it there first.")
    if not project.is_trusted:
        raise SettingsError(f"A repair runs the project's code. {project.how_to_trust}")
    job.buffers = buffers = job.open_buffers()

    @job.running_code()
    def work() -> "Repair":
        from ...repair import loop

        return loop.repair(
            project.fixer,
            job.snapshot,
            finding,
            earlier=earlier.best.proposal if earlier and earlier.best else None,
            buffers=unsaved(buffers, job.snapshot.path),
            with_index=partial(job.with_index, buffers),
            cancel=job.stopped,
            on_step=job.report,
        )

    return await in_thread(work)
