"""Carvit: lint fixes that guards admit only if they keep the code's meaning. What `__all__` omits is internal."""

from .api import fix, guard
from .errors import CarvitError
from .finding import Finding
from .receipt import Receipt
from .report import FileReport, Report
from .result import Attempt, Result
from .verdict import Verdict

__all__ = ["Attempt", "CarvitError", "FileReport", "Finding", "Receipt", "Report", "Result", "Verdict", "fix", "guard"]
