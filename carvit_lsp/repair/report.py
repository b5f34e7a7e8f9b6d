"""What came of a repair, as data, JSON and Markdown."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..core.finding import Finding
from ..core.receipt import Receipt, code_block, code_span
from ..core.result import Attempt, Result
from ..core.source import unified_diff
from .conversation import Proposal
from .judge import OLD_AFTER, OLD_BEFORE, RUN_AFTER, RUN_BEFORE, TEST_AFTER, TEST_BEFORE, Evidence

FORMAT_VERSION = 1

_KEYS = {
    RUN_BEFORE: "run-before",
    RUN_AFTER: "run-after",
    TEST_BEFORE: "test-before",
    TEST_AFTER: "test-after",
    OLD_BEFORE: "existing-before",
    OLD_AFTER: "existing-after",
}


@dataclass(frozen=True)
class Try:
    """One answer of the model, with the runs that were made of it."""

    attempt: Attempt
    proposal: Proposal | None = None
    runs: Sequence[Evidence] = ()


@dataclass(frozen=True)
class Repair:
    """`name` is the path from the project's root. `error` says why the model gave no answer."""

    path: Path
    name: str
    before: str = field(repr=False)
    baseline: Receipt
    finding: Finding | None = None
    tries: tuple[Try, ...] = ()
    error: str | None = None

    @property
    def status(self) -> Literal["accepted", "review", "rejected", "unneeded", "error"]:
        return "error" if self.error else self.best.attempt.verdict.verdict if self.best else "unneeded"

    @property
    def best(self) -> Try | None:
        """The attempt that got furthest, and of those the last."""
        return max(reversed(self.tries), key=_progress, default=None)

    @property
    def after(self) -> str | None:
        return self.best.attempt.after if self.best and self.status == "accepted" else None

    @property
    def note(self) -> str:
        if self.error:
            return self.error
        if self.best:
            return self.best.attempt.verdict.note
        return f"Nothing to repair: `{self.baseline.command}` succeeds, and ruff finds no real bug in {self.name}."

    @property
    def runs(self) -> list[Evidence]:
        """Those of the best attempt, each before its counterpart after."""
        made = [Evidence(RUN_BEFORE, self.baseline), *(self.best.runs if self.best else ())]
        return sorted(made, key=lambda run: min(list(_KEYS).index(run.title), list(_KEYS).index(OLD_BEFORE)))

    def result(self) -> Result:
        """For the journal, and for an editor's list of verdicts."""
        status, best = self.status, self.best.attempt if self.best else None
        attempts = tuple(tried.attempt for tried in self.tries)
        if status == "unneeded":
            return Result(self.path, None, self.before, "unsupported", self.note)
        return Result(self.path, None, self.before, status, self.note, best, attempts, len(attempts))

    def to_json(self) -> dict[str, object]:
        proposal = self.best and self.best.proposal
        return {
            "version": FORMAT_VERSION,
            "path": str(self.path),
            "status": self.status,
            "guard": self.best.attempt.verdict.guard if self.best and not self.error else None,
            "note": self.note,
            "finding": self.finding and {"code": self.finding.code, "line": self.finding.line},
            "diff": None if self.after is None else unified_diff(self.before, self.after, self.name),
            "test": proposal and proposal.test,
            "expected_output": proposal and proposal.expected,
            "receipts": [{"role": _KEYS[run.title], **run.receipt.to_json()} for run in self.runs],
            "attempts": [_attempt_to_json(tried) for tried in self.tries],
        }

    def markdown(self) -> str:
        parts = [f"# Repair of {code_span(self.name)}: {self.status}", code_block(self.note, "text")]
        if proposal := self.best and self.best.proposal:
            parts += ["## The patch" if self.after is not None else "## The patch that got furthest, not applied"]
            parts += [code_block(unified_diff(self.before, proposal.after, self.name), "diff")]
            parts += ["## The new test", code_block(proposal.test, "python")]
            parts += ["Expected output:", code_block(proposal.expected, "text")]
        parts += ["## Receipts", *(without_diffs(run.receipt).markdown(run.title).rstrip() for run in self.runs)]
        if len(self.tries) > 1:
            verdicts = (tried.attempt.verdict for tried in self.tries)
            lines = (f"{number}. {verdict.verdict}: {verdict.note}" for number, verdict in enumerate(verdicts, 1))
            parts += ["## Attempts", code_block("\n".join(lines), "text")]
        return "\n\n".join(parts) + "\n"


def without_diffs(receipt: Receipt) -> Receipt:
    """For a page that shows the patch once."""
    return dataclasses.replace(receipt, code=tuple(dataclasses.replace(file, diff="") for file in receipt.code))


def _progress(tried: Try) -> tuple[bool, int, bool]:
    return tried.attempt.verdict.verdict != "rejected", len(tried.runs), tried.proposal is not None


def _attempt_to_json(tried: Try) -> dict[str, object]:
    proposal = tried.proposal
    more = {"test": proposal and proposal.test, "expected_output": proposal and proposal.expected}
    return tried.attempt.to_json() | more
