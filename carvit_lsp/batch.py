"""Fixes all the findings of one text in sequence, so that each patch is judged against the result of the last."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import Event

from .errors import Cancelled
from .evidence import cites_a_file
from .finding import Finding
from .fixer import Fixer, Verify
from .result import Result
from .settings import Proposer
from .snapshot import Snapshot

UNLISTED_NOTE = "No listed rewrite covers this rule, so its fix is `review` at best."
# An offered `__all__` has no guard.
_LASTING = ("public-api", "drop-store", "declare-exports", "unlisted-rule", "suspect", None)


def fix_text(fixer: Fixer, snapshot: Snapshot, cancel: Event | None = None) -> tuple[str, list[Result]]:
    """Everything that the rules can fix. Returns the new text, and results for the fixed and the remaining findings."""
    batch = Batch(fixer, snapshot, cancel or Event())
    batch.settle(marks=False)
    batch.settle(marks=True)
    return batch.snapshot.source.text, batch.fixed + batch.kept


@dataclass
class Batch:
    """`kept` describes the findings of `snapshot`, the latest text. With `judges_all`, rules without a listed rewrite
    get a patch to review too. Findings that are not `wanted` are passed over. Every proposal that the guards do not
    reject goes to `verify`, if there is one, and is applied only if that accepts it."""

    fixer: Fixer
    snapshot: Snapshot
    cancel: Event = field(default_factory=Event)
    judges_all: bool = False
    wanted: Callable[[Finding], bool] = lambda finding: True
    verify: Verify | None = None
    fixed: list[Result] = field(default_factory=list)
    kept: list[Result] = field(default_factory=list)
    model_error: str | None = None
    _awaits_marks: bool = True
    _lasting: dict[Finding, Result] = field(default_factory=dict)
    _answers: dict[tuple[str, str, str], Result] = field(default_factory=dict)

    def settle(self, *, marks: bool) -> None:
        """Applies the rules until nothing changes. A mark waits for `marks`: its user may yet turn out to be unused."""
        if not marks or self._awaits_marks:
            while self._pass("rules", marks):
                pass

    def ask_model(self, proposer: Proposer) -> None:
        """Asks about each finding once; with `auto`, only about those for which the rules have nothing to offer."""
        while self._pass(proposer, marks=True):
            pass

    def _pass(self, proposer: Proposer, marks: bool) -> bool:
        """Works from the bottom up, so that what a fix exposes is still ahead. Says whether the text changed."""
        start, self.kept, self._awaits_marks = self.snapshot, [], False
        offer: Result | None = None
        for finding in self._upwards():
            if offer and offer.best and finding in offer.best.verdict.cleared:
                self.kept.append(dataclasses.replace(offer, finding=finding))
                continue
            result = held(self._result(finding, proposer))
            rewrites = result.best.verdict.rewrites if result.best else ()
            if result.status != "accepted":
                offer = result if "declare-exports" in rewrites else offer
                self.kept.append(result)
            elif "mark-export" in rewrites and not marks:
                self._awaits_marks = True
                self.kept.append(dataclasses.replace(result, status="review"))
            else:
                self._apply(result, [finding])
        self.kept.reverse()
        return self.snapshot is not start

    def _upwards(self) -> Iterator[Finding]:
        tried: set[Finding] = set()
        grouped: set[int] = set()
        line = len(self.snapshot.source.lines) + 1
        while finding := next((f for f in reversed(self.snapshot.findings) if f.line <= line and f not in tried), None):
            if self.cancel.is_set():
                raise Cancelled
            line = finding.line
            if not self.wanted(finding):
                tried.add(finding)
                continue
            if self.fixer.settings.proposer != "model" and self._fixed_with_its_statement(finding, grouped):
                continue
            tried.add(finding)
            yield finding

    def _fixed_with_its_statement(self, finding: Finding, grouped: set[int]) -> bool:
        """One verdict for the many unused names of an import, where that verdict is `accepted`."""
        binding = self.snapshot.module.binding_flagged_by(finding) if finding.code == "F401" else None
        if binding is None or (statement := self.snapshot.module.statement(binding.node)).lineno in grouped:
            return False
        grouped.add(statement.lineno)
        lines = self.snapshot.module.full_lines(statement)
        together = [other for other in self.snapshot.findings if other.code == "F401" and other.line in lines]
        found = self.fixer.fix_together(self.snapshot, together, self.verify) if len(together) > 1 else None
        if found and found[0].status == "accepted":
            self._apply(*found)
            return True
        return False

    def _result(self, finding: Finding, proposer: Proposer) -> Result:
        snapshot = self.snapshot
        if not finding.is_guarded and not self.judges_all:
            return Result(snapshot.path, finding, snapshot.source.text, "unsupported", UNLISTED_NOTE)
        if (known := self._lasting.get(finding)) and known.before == snapshot.source.text and proposer != "model":
            return known
        key = finding.code, finding.flagged, snapshot.source.line(finding.line)
        earlier = self._answers.get(key) if proposer != "rules" else None
        if earlier and (earlier.finding == finding or earlier.before != snapshot.source.text):
            return dataclasses.replace(earlier, finding=finding)
        if self.model_error and proposer == "model":
            return Result(snapshot.path, finding, snapshot.source.text, "error", self.model_error)
        result = self.fixer.fix(
            snapshot, finding, "rules" if self.model_error else proposer, self.cancel, verify=self.verify
        )
        if result.status == "error":
            self.model_error = result.note
            return (
                result
                if proposer == "model"
                else self.fixer.fix(snapshot, finding, "rules", self.cancel, verify=self.verify)
            )
        if result.iterations and held(result).status != "accepted":
            self._answers[key] = result
        elif _is_lasting(held(result)):
            self._lasting[finding] = result
        return result

    def _apply(self, result: Result, findings: list[Finding]) -> None:
        assert result.after is not None and result.best
        also = [f for f in result.best.verdict.cleared if f.is_guarded and f not in findings]
        self.fixed += [dataclasses.replace(result, finding=finding) for finding in (*findings, *also)]
        self.snapshot = self.fixer.advanced(self.snapshot, result.after)


def _is_lasting(result: Result) -> bool:
    """Whether a patch awaits review for a reason that no fix in another file can remove."""
    is_local = result.finding is not None and result.finding.code == "F841" and not cites_a_file(result.note)
    return result.status == "review" and (is_local or result.guard in _LASTING)


def held(result: Result) -> Result:
    """Holds back what is safe but is for a person to decide: a likely bug, or the declaration of an API."""
    if result.suspicion and result.status in ("accepted", "review"):
        return dataclasses.replace(result, status="review", note=result.suspicion)
    if result.status == "accepted" and result.best and "declare-exports" in result.best.verdict.rewrites:
        note = (
            "This module exists to pass names on. One `__all__` would declare them, and keep what a star import gives."
        )
        return dataclasses.replace(result, status="review", note=note)
    return result
