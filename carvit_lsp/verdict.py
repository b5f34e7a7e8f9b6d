"""What the guards say about a change."""

from dataclasses import dataclass, field
from typing import Literal, Self

from .finding import Finding
from .receipt import Receipt

Decision = Literal["accepted", "review", "rejected"]


@dataclass(frozen=True)
class Problem:
    """A fault that a guard found, or a doubt that it could not decide."""

    guard: str
    note: str
    line: int | None = None
    is_fault: bool = False


@dataclass(frozen=True)
class Verdict:
    """The decision, with the guard and note of its most serious problem.

    `rewrites` names the listed rewrites that make up the change, `cleared` the findings that it removes and `raised`
    the style findings that it brings. `receipts` are the runs before and after the change, if any were made.
    """

    verdict: Decision
    guard: str | None
    note: str
    line: int | None = None
    evidence: Literal["static", "receipt"] = "static"
    assumptions: tuple[str, ...] = ()
    rewrites: tuple[str, ...] = ()
    cleared: tuple[Finding, ...] = ()
    raised: tuple[str, ...] = ()
    receipts: tuple[Receipt, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls("rejected" if problem.is_fault else "review", problem.guard, problem.note, problem.line)

    @property
    def accepted(self) -> bool:
        return self.verdict == "accepted"

    def to_json(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "guard": self.guard,
            "note": self.note,
            "line": self.line,
            "evidence": self.evidence,
            "assumptions": list(self.assumptions),
            "rewrites": list(self.rewrites),
            "cleared": [{"code": finding.code, "line": finding.line} for finding in self.cleared],
            "raised": list(self.raised),
            "receipts": [receipt.to_json() for receipt in self.receipts],
        }


def fault(guard: str, line: int | None, note: str) -> Problem:
    return Problem(guard, note, line, is_fault=True)


def doubt(guard: str, line: int | None, note: str) -> Problem:
    return Problem(guard, note, line)
