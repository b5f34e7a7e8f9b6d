"""What came of a task."""

from dataclasses import dataclass
from typing import Literal

from ..batch.report import INTERRUPTED
from ..core.receipt import Receipt
from ..edits.changes import FileVerdict
from .approval import Request

JSON_VERSION = 1

Status = Literal["done", "unverified", "step-limit", "interrupted", "error"]

_EXIT_CODES = {"done": 0, "unverified": 1, "step-limit": 1, "error": 2, "interrupted": INTERRUPTED}


@dataclass(frozen=True)
class AgentResult:
    """`note` says why the run ended. Unless it succeeded, `answer` is that note, and never the model's own claim.

    `changed_files` are relative to the root. `damage` holds the faults that commands left and that are still there.
    """

    status: Status
    note: str
    answer: str
    steps: int
    changed_files: list[str]
    verdicts: list[FileVerdict]
    receipts: list[Receipt]
    declined: list[Request]
    damage: list[FileVerdict]

    @property
    def success(self) -> bool:
        return self.status == "done"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    def to_json(self) -> dict[str, object]:
        return {
            "version": JSON_VERSION,
            "status": self.status,
            "success": self.success,
            "note": self.note,
            "answer": self.answer,
            "steps": self.steps,
            "changed_files": self.changed_files,
            "verdicts": [verdict.to_json() for verdict in self.verdicts],
            "receipts": [receipt.to_json() for receipt in self.receipts],
            "declined": [{"tool": r.tool, "command": r.command, "diff": r.diff} for r in self.declined],
            "damage": [verdict.to_json() for verdict in self.damage],
        }
