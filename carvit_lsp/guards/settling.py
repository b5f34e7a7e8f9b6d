"""What a run has to reach before its receipt can settle a `review`."""

from collections.abc import Sequence

from ..verdict import Problem, Verdict
from .case import Case


def undecided(case: Case, doubts: Sequence[Problem]) -> Verdict:
    """The `review` verdict for a change with these doubts."""
    return Verdict.of(doubts[0])
