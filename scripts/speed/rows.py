"""The lines of the table, and how two things are timed against each other."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

Timed = Callable[[], float]
"""Does the work once, and says how many seconds the part that counts took."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    against: str
    theirs: float
    limit: float | None
    unit: str = "s"

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        target = "none" if self.limit is None else f"{self.limit:g}: {'met' if ratio <= self.limit else 'missed'}"
        cells = self.work, self._shown(self.ours), f"{self.against}, {self._shown(self.theirs)}", f"{ratio:.2f}", target
        return f"| {' | '.join(cells)} |"

    def _shown(self, value: float) -> str:
        return f"{value * 1000:.1f} ms" if self.unit == "s" and value < 1 else f"{value:.1f} {self.unit}"


HEADING = "| Work | Carvit | Against | Ratio | Target |\n|---|---|---|---|---|"


def medians(rounds: int, *sides: Timed) -> list[float]:
    """The sides take turns, so that a busy moment of the machine hits them alike."""
    samples = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
