"""What the guards say about a change."""

from dataclasses import dataclass, field
from typing import Literal, Self

from .evidence import Evidence, Remark
from .finding import Finding
from .receipt import Receipt

Decision = Literal["accepted", "review", "rejected"]


@dataclass(frozen=True)
class Site:
    """A line of the old text or, with a `path` from the project's root, of another file."""

    line: int
    path: str | None = None


@dataclass(frozen=True)
class Problem:
    """A fault that a guard found, or a doubt that it could not decide.

    To settle a doubt, a run must reach the changed code, `line`, and the other lines that it is `about`.
    """

    guard: str
    note: str
    line: int | None = None
    is_fault: bool = False
    about: tuple[Site, ...] = ()
    is_settleable: bool = True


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
    doubts: tuple[Problem, ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls("rejected" if problem.is_fault else "review", problem.guard, problem.note, problem.line)

    @property
    def accepted(self) -> bool:
        return self.verdict == "accepted"

    @property
    def can_be_settled(self) -> bool:
        """Whether a run could turn this `review` into `accepted`."""
        return self.verdict == "review" and bool(self.doubts) and all(doubt.is_settleable for doubt in self.doubts)

    @property
    def rests_on_other_files(self) -> bool:
        return any(site.path for doubt in self.doubts for site in doubt.about)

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


def doubt(guard: str, line: int | None, note: str, reason: object = None) -> Problem:
    """`reason` is the clause that the note quotes. One that names no line to run leaves the doubt beyond any run."""
    match reason:
        case Evidence():
            return Problem(guard, note, line, about=(Site(reason.line, reason.path),), is_settleable=reason.line > 0)
        case Remark():
            return Problem(guard, note, line, about=tuple(map(Site, reason.lines)))
    return Problem(guard, note, line, is_settleable=reason is None)
