"""Ruff no longer reports the finding, and reports nothing new.

A fix may expose more unused code, which is fixed next, and may raise the style findings that its rewrite is known
for: layout (I001, E30x, W391), a bare expression (B015, B018), `pass` (PIE790, S110, SIM105, TC005), a redundant
alias (PLC0414) and a few like them. In a notebook, changing what a cell displays counts as the new finding
`cell-output`.

Accepted:

      import os
      def main():
    -     r = os.getcwd()
    +     os.getcwd()

Refused:

      def main(log):
    -     r = log(1)
    +     r = (log(1))
"""

from collections.abc import Iterator

from ...core.errors import excerpt
from ...core.finding import SYNTAX_ERROR
from ...core.verdict import Problem, doubt, fault
from ..case import Case

ID = "findings"

_EXPOSED = ("F401", "F811", "F841", "F842", "RUF059", "ARG00", "B007", "TC001", "TC002", "TC003", "PLW0602", "RUF100")
_LAYOUT = ("I001", "E30", "W391", "E501", "E12", "D20", "COM81")
_EMPTIED = ("RET50", "PLR5501", "SIM102", "SIM103", "SIM108", "SIM110", "SIM114", "SIM117", "PERF40", "TRY203")
_STYLE: dict[str, tuple[str, ...]] = {
    "drop-import": _EMPTIED,
    "drop-store": _EMPTIED,
    "drop-binding": ("B015", "B018", "UP034", "S110", "S112", "SIM105"),
    "rename": ("RUF052",),
    "insert-pass": ("PIE790", "S110", "SIM105", "TC005", "PYI009"),
    "mark-export": ("PLC0414",),
    "declare-exports": ("RUF022", "Q000"),
    "format-string": ("UP032", "RUF010", "F541", "Q00", "ISC", "UP034"),
    "literal": ("Q000", "UP034", "PLR6201"),
    "merge-if": (*_EMPTIED, "SIM101", "SIM109", "PLR1714", "PLR1716", "PLR0916", "PIE810", "RUF019", "RUF021"),
    "merge-with": ("SIM117",),
    "return-condition": ("SIM201", "SIM202", "SIM110", "E713", "E714"),
    "regroup-imports": ("UP035",),
    "drop-future": ("UP009", "E402"),
    "drop-no-op": _EMPTIED,
    "layout": ("UP009", "UP025", "UP032", "UP034", "ISC", "Q00", "W291", "W605", "E2"),
}


def check(case: Case) -> Iterator[Problem]:
    cleared = case.fixed
    if not case.comparison.changes:  # With the same tree, an unused name is as unused as it was.
        cleared = [finding for finding in cleared if not finding.is_unused_binding]
    if not cleared:
        target = min(case.targets, key=lambda finding: abs(finding.line - case.hunks[0].old.start))
        yield fault(ID, target.line, f"{target.code} is still reported for line {target.line}: {target.message}.")
    expected = (*_EXPOSED, *_LAYOUT, *(code for change in case.changes for code in _STYLE.get(change.rewrite, ())))
    dummies = {change.new_name for change in case.changes}
    for finding in case.raised:
        note = f"The result has a new finding, {finding.code}: {excerpt(finding.message, 120)}."
        if finding.is_unused_binding and finding.flagged in dummies:
            yield fault(ID, finding.line, f"{note} Choose a name that the project's ruff takes for a dummy.")
        elif not finding.code.startswith(expected):
            is_follow_up = (
                (case.is_unlisted_fix or case.is_respelling) and finding.ruff_fix and finding.code != SYNTAX_ERROR
            )
            yield (doubt if is_follow_up else fault)(ID, finding.line, note)
