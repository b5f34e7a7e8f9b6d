"""What the benchmark puts into the real loop: a meter on its model, and lint as its only judge."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

from ..analysis.snapshot import Snapshot
from ..core.errors import ModelError
from ..core.finding import Finding
from ..core.verdict import Verdict, fault
from ..models import Answer, ModelClient, Question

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


def by_lint_alone(before: Snapshot, after: Snapshot, targets: Sequence[Finding]) -> Verdict:
    """A `fixer.Judge` that accepts any text in which ruff finds one fewer of the rule and nothing new."""
    had, has = (Counter(finding.code for finding in snapshot.findings) for snapshot in (before, after))
    unfixed = {target.code for target in targets if has[target.code] >= had[target.code]}
    if finding := next((f for f in after.findings if f.code in unfixed or f.code in has - had), None):
        note = f"After this edit, ruff reports {finding.code} on line {finding.line}: {finding.message}"
        return Verdict.of(fault(LINT_GUARD, finding.line, note))
    return Verdict("accepted", None, "Ruff no longer reports it.")
