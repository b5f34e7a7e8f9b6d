"""Fixes all the findings of one text in sequence, so that each patch is judged against the result of the last."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event

from ..analysis.snapshot import Snapshot
from ..core.errors import Cancelled
from ..core.finding import Finding
from ..core.result import Result
from ..core.rules import IMPORT_RULES
from ..core.settings import Proposer
from ..core.source import Source
from ..fixer.fixer import Fixer, Verify
from .grouping import Key, Together, key, smallest_group

UNLISTED_NOTE = "No listed rewrite covers this rule, and ruff has no safe fix for it."
_WAITING_NOTE = "Not judged yet."
# An offered `__all__` has no guard.
_LASTING = ("public-api", "drop-store", "declare-exports", "unlisted-rule", "suspect", None)


def fix_text(fixer: Fixer, snapshot: Snapshot, cancel: Event | None = None) -> tuple[str, list[Result]]:
    """Everything that the rules can fix. Returns the new text, and results for the fixed and the remaining findings."""
    batch = Batch(fixer, snapshot, cancel or Event())
    batch.settle(marks=False)
    batch.settle(marks=True)
    return batch.snapshot.source.text, batch.fixed + batch.kept


@dataclass(frozen=True)
class Progress:
    """What a batch has done, in a form that can pass to another process."""

    snapshot: Snapshot
    fixed: list[Result]
    lasting: dict[Finding, Result]
    refused: set[Key]


@dataclass
class Batch:
    """`kept` describes the findings of `snapshot`, the latest text. Findings that are not `wanted` are passed over.

    With `judges_all`, even ruff's unsafe fix for a rule without a listed rewrite is offered for review. Every proposal
    that the guards do not reject goes to `verify`, if there is one, and is applied only if that accepts it.
    """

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
    _latest: dict[Finding, Result] = field(default_factory=dict)
    _explained: dict[str, str] = field(default_factory=dict)
    _ahead: dict[Finding | None, Result] = field(default_factory=dict)
    _seen: set[int] = field(default_factory=set)
    _answers: dict[Key, Result] = field(default_factory=dict)

    def settle(self, *, marks: bool) -> None:
        """Applies the rules until nothing changes.

        A mark waits for `marks`, since its user may yet turn out to be unused. So do sorting imports, which deleting
        one may make needless, and the notes on refused spellings, which the next fix would outdate.
        """
        if not marks or self._awaits_marks:
            while self._fix_together(marks) | self._pass("rules", marks):
                pass

    def rest(self) -> None:
        """Lets go of the syntax tree, which is a hundred times the size of its text."""
        self.snapshot = dataclasses.replace(self.snapshot)

    def progress(self) -> Progress:
        return Progress(dataclasses.replace(self.snapshot), self.fixed, self._lasting, self._together.refused)

    def take_over(self, progress: Progress) -> None:
        self.snapshot, self.fixed, self._lasting = progress.snapshot, progress.fixed, progress.lasting
        self._together.refused = progress.refused

    def questions(self, proposer: Proposer) -> list[Finding]:
        """The findings that `ask_model` will ask about, as things stand."""
        unfixed = {result.finding for result in self.kept if result.status in ("rejected", "unsupported")}
        return [f for f in self.snapshot.findings if self._is_judged(f) and (proposer == "model" or f in unfixed)]

    def ask_model(self, proposer: Proposer, ahead: Iterable[Result] = ()) -> None:
        """Asks about each finding once; with `auto`, only about those for which the rules have nothing to offer.

        What the model has answered `ahead` of time is judged again before it is applied.
        """
        self._ahead = {result.finding: result for result in ahead}
        while self._pass(proposer, marks=True):
            pass

    @cached_property
    def _together(self) -> Together:
        return Together(self.fixer, self.cancel, self.verify)

    def _fix_together(self, sorts: bool) -> bool:
        """A rule at a time, the commonest first, which leaves ruff less to report. Says whether the text changed."""

        def apply(results: Sequence[Result]) -> Snapshot:
            if results and self._advanced(results[0].after):
                self.fixed += results
            return self.snapshot

        start = self.snapshot
        for code, count in Counter(f.code for f in start.findings if sorts or f.code != "I001").most_common():
            if count >= smallest_group(code):
                self._together.fix(self.snapshot, self._plain(code), apply)
        return self.snapshot is not start

    def _plain(self, code: str) -> list[Finding]:
        findings = (f for f in self.snapshot.findings if f.code == code and (f.has_rewrite or f.ruff_fix))
        return [f for f in findings if self.wanted(f) and not self.fixer.suspicion(self.snapshot, f)]

    def _is_judged(self, finding: Finding) -> bool:
        return finding.has_rewrite or finding.is_ruff_fix_safe or self.judges_all

    def _advanced(self, text: str | None) -> bool:
        """False for a text that the batch has had before: two rules can undo each other's fixes."""
        assert text is not None
        self._seen.add(hash(self.snapshot.source.text))
        if hash(text) in self._seen:
            return False
        self.snapshot = self.fixer.advanced(self.snapshot, text)
        return True

    def _pass(self, proposer: Proposer, marks: bool) -> bool:
        """Works from the bottom up, so that what a fix exposes is still ahead. Says whether the text changed."""
        start, self.kept, self._awaits_marks = self.snapshot, [], False
        offer: Result | None = None
        for finding in self._upwards():
            if offer and offer.best and finding in offer.best.verdict.cleared:
                self.kept.append(dataclasses.replace(offer, finding=finding))
                continue
            if not (marks or finding.is_unused_binding):
                self._awaits_marks = True
                self.kept.append(Result(start.path, finding, self.snapshot.source.text, "unsupported", _WAITING_NOTE))
                continue
            # No deletion anywhere follows the last pass without marks, so its verdicts hold until this text changes.
            latest = self._latest.get(finding) if marks and proposer == "rules" else None
            if not (latest and latest.before == self.snapshot.source.text and latest.status != "accepted"):
                latest = self._latest[finding] = self._result(finding, proposer)
            result = held(latest)
            rewrites = result.best.verdict.rewrites if result.best else ()
            if result.status != "accepted":
                offer = result if "declare-exports" in rewrites else offer
                self.kept.append(result)
            elif "mark-export" in rewrites and not marks:
                self._awaits_marks = True
                self.kept.append(dataclasses.replace(result, status="review"))
            elif not self._apply(result, [finding]):
                note = "This fix would undo an earlier one. Two of the selected rules contradict each other."
                self.kept.append(dataclasses.replace(result, status="review", note=note))
        self.kept.reverse()
        return self.snapshot is not start

    def _upwards(self) -> Iterator[Finding]:
        tried: set[Finding] = set()
        grouped: set[int] = set()
        line, seen, ahead = len(self.snapshot.source.lines) + 1, self.snapshot, list(self.snapshot.findings)
        while True:
            if self.snapshot is not seen:
                seen, ahead = self.snapshot, [f for f in self.snapshot.findings if f.line <= line and f not in tried]
            if not ahead:
                return
            if self.cancel.is_set():
                raise Cancelled
            line = (finding := ahead.pop()).line
            if not self.wanted(finding):
                tried.add(finding)
            elif self.fixer.settings.proposer == "model" or not self._fixed_with_its_statement(finding, grouped):
                tried.add(finding)
                yield finding

    def _fixed_with_its_statement(self, finding: Finding, grouped: set[int]) -> bool:
        """One verdict for the many unused names of an import, where that verdict is `accepted`."""
        binding = self.snapshot.module.binding_flagged_by(finding) if finding.code == "F401" else None
        if binding is None or (statement := self.snapshot.module.statement(binding.node)).lineno in grouped:
            return False
        grouped.add(statement.lineno)
        lines = self.snapshot.module.full_lines(statement)
        alike = [other for other in self.snapshot.findings if other.code == "F401" and other.line in lines]
        found = self.fixer.fix_together(self.snapshot, alike, self.verify) if len(alike) > 1 else None
        return found is not None and found[0].status == "accepted" and self._apply(*found)

    def _result(self, finding: Finding, proposer: Proposer) -> Result:
        snapshot = self.snapshot
        if not self._is_judged(finding):
            return Result(snapshot.path, finding, snapshot.source.text, "unsupported", UNLISTED_NOTE)
        if not (finding.is_unused_binding or self.verify or proposer == "model"):
            self._explain(finding.code)
        if (known := self._lasting.get(finding)) and known.before == snapshot.source.text and proposer != "model":
            return known
        earlier = self._answers.get(key(snapshot, finding)) if proposer != "rules" else None
        if earlier and (earlier.finding == finding or earlier.before != snapshot.source.text):
            return dataclasses.replace(earlier, finding=finding)
        if self.model_error and proposer == "model":
            return Result(snapshot.path, finding, snapshot.source.text, "error", self.model_error)
        result = self._answered_ahead(finding) or self.fixer.fix(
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
            self._answers[key(snapshot, finding)] = result
        elif _is_lasting(held(result)):
            self._lasting[finding] = result
        return result

    def _answered_ahead(self, finding: Finding) -> Result | None:
        """None if the answer no longer fits, so that the model has to be asked about the text as it is now."""
        result, source = self._ahead.pop(finding, None), self.snapshot.source
        if not (result and result.best and result.best.patch and result.status in ("accepted", "review")):
            return result
        asked, patch = Source(result.before), result.best.patch
        if any(asked.line(n) != source.line(n) for edit in patch.edits for n in range(edit.start, edit.end + 1)):
            return None
        again = self.fixer.rejudge(self.snapshot, finding, result, after := patch.apply(source))
        assert again.best
        verdict = again.best.verdict
        if self.verify and verdict.verdict != "rejected":
            verdict = self.verify(self.snapshot, after, verdict)
        best = dataclasses.replace(result.best, patch=again.best.patch, after=after)
        attempts = tuple(best if attempt is result.best else attempt for attempt in result.attempts)
        carried = dataclasses.replace(again, best=best, attempts=attempts).judged(verdict)
        return None if carried.status == "rejected" else carried

    def _explain(self, code: str) -> None:
        """Many refused spellings of one rule get their notes from one verdict."""
        snapshot = self.snapshot
        if self._explained.get(code) != snapshot.source.text:
            self._explained[code] = snapshot.source.text
            self._lasting |= {r.finding: r for r in self._together.for_review(snapshot, self._plain(code)) if r.finding}

    def _apply(self, result: Result, findings: list[Finding]) -> bool:
        assert result.best
        if not self._advanced(result.after):
            return False
        also = [f for f in result.best.verdict.cleared if f.is_unused_binding and f not in findings]
        self.fixed += [dataclasses.replace(result, finding=finding) for finding in (*findings, *also)]
        return True


def _is_lasting(result: Result) -> bool:
    """Whether a patch awaits review for a reason that no fix in another file can remove."""
    is_about_other_code = result.finding is not None and result.finding.code not in IMPORT_RULES
    is_local = is_about_other_code and not (result.best and result.best.verdict.rests_on_other_files)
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
