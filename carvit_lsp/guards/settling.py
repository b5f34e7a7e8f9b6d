"""What a run has to reach before its receipt can settle a `review`."""

import dataclasses
from collections.abc import Sequence

from ..core.verdict import Problem, Verdict
from .case import Case

# A run shows what this project does here. It cannot speak for other callers, other machines or other tools.
_BEYOND_ANY_RUN = frozenset(
    {"public-api", "declare-exports", "mark-export", "probe", "version", "comments", "findings", "guard-failure"}
    | {"file-header", "real-bug"}
)


def undecided(case: Case, doubts: Sequence[Problem]) -> Verdict:
    """The `review` verdict for a change with these doubts."""
    marked = (dataclasses.replace(d, is_settleable=False) if d.guard in _BEYOND_ANY_RUN else d for d in doubts)
    return dataclasses.replace(Verdict.of(doubts[0]), doubts=tuple(marked))
