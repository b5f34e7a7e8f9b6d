"""The fixes that an editor was refused, or left to review, as the journal has them."""

import os
from pathlib import Path
from typing import Any

from ..core.finding import Finding
from ..core.patch import Patch
from ..core.result import Attempt, Result
from ..core.source import Source
from ..core.verdict import Verdict
from .entries import unpacked
from .store import readable

_MOST_ENTRIES = 30


def results_for(path: Path) -> list[Result]:
    """The newest last. Accepted ones are among them, since they outdate earlier notes."""
    query = (
        "SELECT text, details FROM entries JOIN runs ON runs.id = run WHERE path = ? AND door IN ('editor', 'save') "
        "ORDER BY entries.id DESC LIMIT ?"
    )
    with readable() as store:
        rows = [(store.text(text), details) for text, details in store.rows(query, os.fsencode(path), _MOST_ENTRIES)]
    outcomes = (outcome for row in reversed(rows) for outcome in unpacked(*row))
    return [_result(path, outcome, finding) for outcome in outcomes for finding in outcome["findings"]]


def _result(path: Path, outcome: dict[str, Any], finding: dict[str, Any]) -> Result:
    stored = outcome["attempts"][outcome["best"]]
    patch = Patch.from_json(stored["patch"]) if stored["patch"] else None
    verdict = Verdict(stored["verdict"], stored["guard"], stored["note"], rewrites=tuple(stored["rewrites"]))
    best = Attempt(stored["via"], verdict, patch, patch.apply(Source(outcome["before"])) if patch else None)
    return Result(path, Finding(**finding), outcome["before"], outcome["status"], outcome["note"], best, (best,))
