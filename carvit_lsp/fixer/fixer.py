"""The propose-judge-retry loop that every front door calls. It reads the project and writes nothing."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from threading import Event
from typing import TYPE_CHECKING

from .. import guards
from ..analysis.module import Module
from ..analysis.snapshot import Snapshot
from ..core.errors import Cancelled, ModelError
from ..core.finding import Finding, spliced
from ..core.patch import Patch, PatchError
from ..core.result import Attempt, Result, Status, Via
from ..core.settings import Proposer, Settings
from ..core.source import Source
from ..core.verdict import Problem, Verdict, fault
from ..guards.region import editable_lines
from ..lint.python_version import Target, Targets
from ..lint.ruff import Ruff
from ..project import Index, ProjectFacts
from ..proposers import built_in
from ..rules.editing import unused_names
from ..rules.suspects import suspicion
from ..system.files import check_size

if TYPE_CHECKING:
    from ..models import ModelClient
    from ..proposers.model import Conversation

OnAttempt = Callable[[int, int], None]
"""Told, before each request to the model, which attempt of how many it is."""

Verify = Callable[[Snapshot, str, Verdict], Verdict]
"""Given a text, its new version and the guards' verdict, the verdict once both have been run."""

_RANK = {"accepted": 0, "review": 1, "rejected": 2}
_REMEMBERED_SNAPSHOTS = 8


class Fixer:
    """Fixes findings in one project. Its methods block, and may be called from several threads."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self.settings = settings
        self.ruff = Ruff(root, settings.select, settings.ruff_path)
        self.index = Index(root)
        self.notices: list[str] = []
        """Warnings about the project, each to be shown once."""
        self._targets = Targets(self.ruff)
        self._model: ModelClient | None = None
        self._rechecked: dict[tuple[Path, str], Snapshot] = {}

    @property
    def model(self) -> "ModelClient":
        if self._model is None:
            from ..models import connect

            self._model = connect(self.settings.model)
        return self._model

    def check(self, path: Path, text: str, *, honour_excludes: bool = False) -> Snapshot:
        """Lints a text, which has no byte order mark, as if it were saved at `path`."""
        check_size(len(text))
        source = Source(text)
        return Snapshot(path, source, tuple(self.ruff.check(source, path, honour_excludes=honour_excludes)))

    def advanced(self, snapshot: Snapshot, text: str) -> Snapshot:
        """The snapshot after an edit, reusing the guards' own check of that text."""
        return self._rechecked.pop((snapshot.path, text), None) or self.check(snapshot.path, text)

    def judge(
        self,
        snapshot: Snapshot,
        after: str,
        targets: Sequence[Finding] | None = None,
        on_problem: Callable[[Problem], None] | None = None,
    ) -> Verdict:
        """Judges a new text as a fix for `targets`, or for any of the findings."""

        def recheck(module: Module) -> Sequence[Finding]:
            checked = self.check(snapshot.path, module.source.text)
            checked.__dict__["module"] = module  # Parsed already.
            self._rechecked[snapshot.path, module.source.text] = checked
            for stale in list(self._rechecked)[:-_REMEMBERED_SNAPSHOTS]:
                self._rechecked.pop(stale, None)
            return checked.findings

        return guards.judge(
            snapshot.module, Source(after), snapshot.findings, targets, self.facts(snapshot), recheck, on_problem
        )

    def facts(self, snapshot: Snapshot) -> ProjectFacts:
        return ProjectFacts(
            self.index, snapshot.path, snapshot.module, self.settings, lambda: self._target(snapshot.path)
        )

    def fix(
        self,
        snapshot: Snapshot,
        finding: Finding,
        proposer: Proposer = "auto",
        cancel: Event | None = None,
        on_attempt: OnAttempt | None = None,
        verify: Verify | None = None,
    ) -> Result:
        """Raises Cancelled once `cancel` is set, and SourceError if the text cannot be judged."""
        cancel = cancel or Event()

        def judge(after: str) -> Verdict:
            verdict = self.judge(snapshot, after, [finding])
            return verify(snapshot, after, verdict) if verify and verdict.verdict != "rejected" else verdict

        module = snapshot.module
        result = Result(
            snapshot.path, finding, snapshot.source.text, "unsupported", "No built-in rewrite fits this code."
        )
        if proposer != "model":
            result = _settled(result, self._by_rules(snapshot, finding, judge, cancel))
        if proposer == "model" or (proposer == "auto" and result.status not in ("accepted", "review")):
            from ..proposers.model import FixConversation

            lines = editable_lines(module, finding)
            conversation = FixConversation(
                self.model, snapshot.source, finding, lines, self.ruff.explanation(finding.code)
            )
            if result.best and result.best.patch and result.best.verdict.receipts:  # Nothing in the code shows why.
                conversation.warn_of(result.best.patch, result.note)
            result = self._by_model(
                result,
                conversation,
                judge=judge,
                candidates=lambda: self._by_rules(snapshot, finding, judge, cancel),
                cancel=cancel,
                on_attempt=on_attempt,
            )
        return dataclasses.replace(result, suspicion=self.suspicion(snapshot, finding))

    def suspicion(self, snapshot: Snapshot, finding: Finding) -> str | None:
        with contextlib.suppress(RecursionError):  # The guards say that the code nests too deeply.
            return suspicion(snapshot.module, finding, PurePath(self.index.name(snapshot.path)))
        return None

    def rejudge(self, snapshot: Snapshot, finding: Finding, earlier: Result, after: str) -> Result:
        """An earlier result's proposal, carried over to a newer text."""
        attempt = self._attempt(earlier.best.via if earlier.best else "model", snapshot, after, [finding])
        result = dataclasses.replace(earlier, finding=finding, before=snapshot.source.text, attempts=())
        return _settled(result, [attempt], earlier.iterations)

    def fix_together(
        self, snapshot: Snapshot, findings: Sequence[Finding], verify: Verify | None = None
    ) -> tuple[Result, list[Finding]] | None:
        """One patch that deletes several unused names of an import statement, and the findings that it is for."""
        if proposal := unused_names.without_imports(snapshot.module, findings, self.facts(snapshot)):
            after, chosen = proposal
            result = Result(snapshot.path, chosen[0], snapshot.source.text, "unsupported", "")
            attempt = self._attempt("rules", snapshot, after, chosen)
            if verify and attempt.verdict.accepted:
                attempt = dataclasses.replace(attempt, verdict=verify(snapshot, after, attempt.verdict))
            return _settled(result, [attempt]), chosen
        return None

    def format(
        self,
        snapshot: Snapshot,
        proposer: Proposer = "auto",
        cancel: Event | None = None,
        on_attempt: OnAttempt | None = None,
        *,
        honour_excludes: bool = False,
    ) -> Result:
        """Formats a whole file. For a file that needs nothing, the accepted text is the same text."""
        module, source = snapshot.module, snapshot.source
        result = Result(snapshot.path, None, source.text, "unsupported", "")
        if proposer != "model" or not source.text.strip():
            after = self.ruff.format(source, snapshot.path, honour_excludes=honour_excludes)
            verdict = guards.judge_format(module, Source(after))
            result = _settled(result, [Attempt("ruff", verdict, Patch.between(source, Source(after)), after)])
        if proposer == "rules" or result.status == "accepted":
            return result
        from ..proposers.model import FormatConversation

        return self._by_model(
            result,
            FormatConversation(self.model, source),
            judge=lambda after: guards.judge_format(module, Source(after)),
            candidates=list,
            cancel=cancel or Event(),
            on_attempt=on_attempt,
        )

    def _target(self, path: Path) -> Target:
        target = self._targets.of(path)
        if not target.is_declared:
            notice = (
                f"The project declares no Python version, so fixes may need {target.python[0]}.{target.python[1]}, "
                "ruff's default. Set `requires-python` in pyproject.toml, or ruff's `target-version`."
            )
            self.notices += [notice] * (notice not in self.notices)
        return target

    def _by_rules(
        self, snapshot: Snapshot, finding: Finding, judge: Callable[[str], Verdict], cancel: Event
    ) -> list[Attempt]:
        """Judges the proposals made by code, in order of preference, up to the first that is accepted."""
        attempts: list[Attempt] = []
        start = time.perf_counter()
        for via, after in self._proposals(snapshot, finding, attempts):
            if cancel.is_set():
                raise Cancelled
            verdict, patch = judge(after), Patch.between(snapshot.source, Source(after))
            attempts.append(Attempt(via, verdict, patch, after, seconds=time.perf_counter() - start))
            start = time.perf_counter()
            if attempts[-1].verdict.accepted:
                break
        return attempts

    def _proposals(self, snapshot: Snapshot, finding: Finding, refused: list[Attempt]) -> Iterator[tuple[Via, str]]:
        if finding.is_unused_binding:
            for after in unused_names.proposals(snapshot.module, finding, self.facts(snapshot), refused):
                yield "rules", after
        if not refused:
            for via, splices in built_in.proposals(snapshot.module, finding, self.facts(snapshot)):
                yield via, spliced(snapshot.source.text, splices)

    def _attempt(self, via: Via, snapshot: Snapshot, after: str, targets: Sequence[Finding]) -> Attempt:
        return Attempt(via, self.judge(snapshot, after, targets), Patch.between(snapshot.source, Source(after)), after)

    def _by_model(
        self,
        result: Result,
        conversation: "Conversation",
        judge: Callable[[str], Verdict],
        candidates: Callable[[], list[Attempt]],
        cancel: Event,
        on_attempt: OnAttempt | None,
    ) -> Result:
        source, limit = Source(result.before), self.settings.max_attempts
        judged = {attempt.after: attempt.verdict for attempt in result.attempts}
        answers: list[Attempt] = []
        for number in range(1, limit + 1):
            offered = []
            if number == limit > 1:  # Small models learn little from notes, so the last attempt is a choice.
                offered = _worth_offering(candidates(), answers)
                judged |= {attempt.after: attempt.verdict for attempt in offered}
            if on_attempt:
                on_attempt(number, limit)
            start = time.perf_counter()
            try:
                patch = conversation.ask([attempt.patch for attempt in offered if attempt.patch], cancel)
                after = patch.apply(source)
            except PatchError as error:
                answers.append(Attempt("model", Verdict.of(fault(guards.PATCH_GUARD, None, str(error)))))
            except ModelError as error:
                result = _settled(result, answers, iterations=len(answers))
                has_offer = result.status == "review"
                return result if has_offer else dataclasses.replace(result, status="error", note=str(error))
            else:
                if after not in judged:
                    judged[after] = judge(after)
                via: Via = "candidate" if any(attempt.after == after for attempt in offered) else "model"
                answers.append(Attempt(via, judged[after], patch, after, any(a.after == after for a in answers)))
            answers[-1] = dataclasses.replace(
                answers[-1], seconds=time.perf_counter() - start, tokens=conversation.tokens
            )
            if cancel.is_set():
                raise Cancelled
            verdict = answers[-1].verdict
            if verdict.accepted or verdict.guard in (
                guards.UNLISTED_GUARD,
                guards.BUG_GUARD,
            ):  # No answer can do better.
                break
            conversation.tell(verdict.note)
        result = _settled(result, answers, iterations=len(answers))
        if not any(attempt.patch for attempt in answers):
            cure = "Use a larger model, or a server that supports JSON schemas."
            note = f"The model {self.settings.model.name} gave no usable patch. {answers[-1].verdict.note} {cure}"
            return dataclasses.replace(result, note=note)
        return result


def _settled(result: Result, more: Sequence[Attempt], iterations: int = 0) -> Result:
    """The result with more attempts, speaking for the best so far: the first of the best verdict."""
    attempts = (*result.attempts, *more)
    if not attempts:
        return result
    best = min(attempts, key=lambda attempt: (_RANK[attempt.verdict.verdict], attempt.patch is None))
    status: Status = best.verdict.verdict
    return dataclasses.replace(
        result, status=status, note=best.verdict.note, best=best, attempts=attempts, iterations=iterations
    )


def _worth_offering(candidates: list[Attempt], answers: list[Attempt]) -> list[Attempt]:
    """The accepted candidates, or else those for review, less what the model has tried."""
    fresh = [c for c in candidates if c.verdict.verdict != "rejected" and all(c.after != a.after for a in answers)]
    return [candidate for candidate in fresh if candidate.verdict.accepted] or fresh
