"""A fix brings in no new name, apart from a dummy. A fix for another rule may, if the name is defined.

Accepted:

      def main(log):
    -     r = log(1)
    +     log(1)

Refused:

      def main(log):
    -     r = log(1)
    +     print(log(1))
"""

import ast
from collections.abc import Iterator

from ...core.verdict import Problem, fault
from ..case import Case

ID = "new-names"


def check(case: Case) -> Iterator[Problem]:
    if not case.is_unproved:
        return
    if not case.is_about_bindings or case.is_open_ended:
        undefined = {read.name for read in case.before.undefined}
        for read in case.after.undefined:
            if read.name not in undefined:
                yield fault(ID, None, f"`{read.name}` would be undefined. Use only names that the file defines.")
        return
    old, new = ({name for statement in version for name in _names(statement)} for version in case.differing)
    for name in sorted(new - old):
        if not case.is_a_dummy(name):
            yield fault(ID, case.hunks[0].old.start, f"The patch brings in the name `{name}`. Only remove code.")


def _names(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(
            name := getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "name", None), str
        ):
            yield name
