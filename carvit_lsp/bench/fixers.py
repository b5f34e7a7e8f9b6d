"""The real loop with a meter on its model, and the same loop with lint as its only judge."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, cast

from ..analysis.snapshot import Snapshot
from ..core.errors import ModelError
from ..core.finding import Finding
from ..core.result import Attempt, Result
from ..core.settings import Proposer, Settings
from ..core.verdict import Verdict, fault
from ..fixer.fixer import Fixer, OnAttempt
from ..models import Answer, ModelClient, Question
from ..proposers.model import FormatConversation

LINT_GUARD = "lint"


@dataclass(frozen=True)
class Exchange:
    answer: Answer
    seconds: float

    @property
    def is_json(self) -> bool:
        try:
            json.loads(self.answer.text)
        except (ValueError, RecursionError):
            return False
        return True


class Meter:
    """Stands in for a client and keeps its answers. A question in `known` is not asked again, and takes the time that
    it first took."""

    def __init__(self, client: ModelClient, known: dict[str, Exchange]) -> None:
        self.settings = client.settings
        self.exchanges: list[Exchange] = []
        self.error: ModelError | None = None
        self._client = client
        self._known = known

    def chat(self, question: Question, cancel: Event | None = None) -> Answer:
        if (key := repr(question)) not in self._known:
            start = time.perf_counter()
            try:
                answer = self._client.chat(question, cancel)
            except ModelError as error:
                self.error = error
                raise
            self._known[key] = Exchange(answer, time.perf_counter() - start)
        self.exchanges.append(self._known[key])
        return self._known[key].answer


class GuardedFixer(Fixer):
    def __init__(self, root: Path, settings: Settings, meter: Meter) -> None:
        super().__init__(root, settings)
        self._meter = meter

    @property
    def model(self) -> ModelClient:
        return cast(ModelClient, self._meter)


class LintOnlyFixer(GuardedFixer):
    """Accepts any text in which ruff finds one fewer of the rule and nothing new. It has no candidates to offer."""

    def judge(
        self, snapshot: Snapshot, after: str, targets: Sequence[Finding] | None = None, on_problem: object = None
    ) -> Verdict:
        left = self.check(snapshot.path, after).findings
        before, now = (Counter(finding.code for finding in findings) for findings in (snapshot.findings, left))
        unfixed = {target.code for target in targets or () if now[target.code] >= before[target.code]}
        if finding := next((f for f in left if f.code in unfixed or f.code in now - before), None):
            note = f"After this edit, ruff reports {finding.code} on line {finding.line}: {finding.message}"
            return Verdict.of(fault(LINT_GUARD, finding.line, note))
        return Verdict("accepted", None, "Ruff no longer reports it.")

    def format(
        self,
        snapshot: Snapshot,
        proposer: Proposer = "auto",
        cancel: Event | None = None,
        on_attempt: OnAttempt | None = None,
        *,
        honour_excludes: bool = False,
    ) -> Result:
        return self._by_model(
            Result(snapshot.path, None, snapshot.source.text, "unsupported", ""),
            FormatConversation(self.model, snapshot.source),
            judge=lambda after: self.judge(snapshot, after),
            candidates=list,
            cancel=cancel or Event(),
            on_attempt=on_attempt,
        )

    def _by_rules(self, *_: Any, **__: Any) -> list[Attempt]:
        return []
