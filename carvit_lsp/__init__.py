"""Carvit: lint fixes that guards admit only if they keep the code's meaning. What `__all__` omits is internal."""

from .api import fix, guard
from .batch.report import FileReport, Report
from .core.errors import CarvitError
from .core.finding import Finding
from .core.receipt import Receipt
from .core.result import Attempt, Result
from .core.verdict import Part, Verdict

__all__ = [
    "Attempt",
    "CarvitError",
    "FileReport",
    "Finding",
    "Part",
    "Receipt",
    "Report",
    "Result",
    "Verdict",
    "fix",
    "guard",
]
