"""Totals over the journal's attempts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from .entries import CALLER
from .runs import runs_in
from .store import readable

JSON_VERSION = 1
_ENTRIES_PER_READ = 1000


class _Row(NamedTuple):
    entry: int
    outcome: int
    run: int
    rule: str
    findings: int
    status: str
    via: str
    verdict: str
    guard: str | None
    seconds: float
    tokens_read: int | None
    tokens_written: int | None


@dataclass
class _Figures:
    """Counts findings. An attempt that stands for several counts for each of them, and its time once."""

    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0

    def add(self, attempts: Sequence[_Row]) -> None:
        first, counts = attempts[0], self.counts
        passed = next((row for row in attempts if row.verdict == first.status == "accepted"), None)
        if passed:
            counts["by_candidate" if passed.via == "candidate" else "successes"] += first.findings
            counts["first_try"] += first.findings * (passed is first and passed.via != "candidate")
        else:
            counts["rejected" if all(row.verdict == "rejected" for row in attempts) else "review"] += first.findings
        counts["findings"] += first.findings
        counts["attempts"] += len(attempts)
        counts["tries"] += len(attempts) * first.findings
        counts["tokens_read"] += sum(row.tokens_read or 0 for row in attempts)
        counts["tokens_written"] += sum(row.tokens_written or 0 for row in attempts)
        self.seconds += sum(row.seconds for row in attempts)

    def to_json(self) -> dict[str, float | None]:
        def mean(total: float) -> float | None:
            return round(total / self.counts["findings"], 4) if self.counts["findings"] else None

        counted = "findings attempts successes by_candidate review rejected first_try tokens_read tokens_written"
        return {
            **{name: self.counts[name] for name in counted.split()},
            "first_try_rate": mean(self.counts["first_try"]),
            "mean_attempts": mean(self.counts["tries"]),
            "mean_seconds": mean(self.seconds),
        }


def statistics(project: Path | None) -> dict[str, Any]:
    """What `carvit stats` prints as JSON, for one project or for all."""
    with readable() as store:
        runs = runs_in(store, project)
    total, rules, callers = _Figures(), _Figures(), _Figures()
    models: defaultdict[str, _Figures] = defaultdict(_Figures)
    refusals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    doors: Counter[str] = Counter()
    for _, group in groupby((row for row in _rows() if row.run in runs), key=lambda row: row[:2]):
        attempts = list(group)
        run = runs[attempts[0].run]
        total.add(attempts)
        doors[run.door] += attempts[0].findings
        for proposer, part in groupby(attempts, key=_proposer):
            (models[run.model] if proposer == "model" else rules if proposer == "rules" else callers).add(list(part))
        for row in attempts:
            refusals[row.verdict, "by_guard"][row.guard or "none"] += 1
            refusals[row.verdict, "by_rule"][row.rule] += 1
            if _proposer(row) == "model":
                refusals[row.verdict, "by_model"][run.model] += 1

    def breakdown(verdict: str) -> dict[str, dict[str, int]]:
        return {by: dict(refusals[verdict, by].most_common()) for by in ("by_guard", "by_rule", "by_model")}

    return {
        "version": JSON_VERSION,
        "project": project and str(project),
        "total": total.to_json(),
        "rules": rules.to_json(),
        "models": {name: figures.to_json() for name, figures in sorted(models.items())},
        "callers": callers.to_json(),
        "doors": dict(doors.most_common()),
        "rejections": breakdown("rejected"),
        "reviews": breakdown("review"),
    }


def _proposer(row: _Row) -> str:
    return CALLER if row.via == CALLER else "model" if row.via in ("model", "candidate") else "rules"


def _rows() -> Iterator[_Row]:
    """Read in parts, so that no writer waits for long."""
    with readable() as store:
        ((first, last),) = store.rows("SELECT coalesce(min(id), 1), coalesce(max(id), 0) FROM entries")
    query = (
        f"SELECT {', '.join(_Row._fields)} FROM attempts JOIN entries ON id = entry "
        "WHERE entry >= ? AND entry < ? ORDER BY entry, outcome, number"
    )
    for start in range(first, last + 1, _ENTRIES_PER_READ):
        with readable() as store:
            rows = store.rows(query, start, start + _ENTRIES_PER_READ)
        yield from map(_Row._make, rows)
