"""Keeps a finding for good, with a `noqa` and the reason. This is the user's decision, so no guard judges it."""

import re
from dataclasses import dataclass
from functools import partial

from ...guards import PROVER_GUARD
from ...proposers.noqa import keep as with_noqa
from ..background import in_thread
from ..jobs import Job, Outcome
from ..notes import Note
from ..state import Server
from .arguments import OnFinding

NAME, TITLE = "carvit.keep", "Keep, with a noqa and the reason"


@dataclass(frozen=True)
class Keeping(OnFinding):
    reason: str = ""


def keep(server: Server, target: Keeping) -> None:
    async def body(job: Job) -> Outcome:
        finding = job.finding(target.finding)
        reason = target.reason or job.document.described(_reason(job.document.notes.get(finding)))
        await job.apply(await in_thread(partial(with_noqa, job.source, finding, reason)))
        return Outcome("applied", f"Kept {finding.code} with a noqa.")

    server.jobs.start(target.uri, "Keep", body)


def _reason(note: Note | None) -> str:
    """The note's first sentence, before its advice, if it speaks of this code and not of a model or a rule."""
    best = note.result.best if note else None
    if note and best and best.verdict.guard != PROVER_GUARD and (note.awaits_review or best.via != "model"):
        return re.split(r"(?<=\.) (?=[A-Z])", note.text)[0]
    return "kept on purpose"
