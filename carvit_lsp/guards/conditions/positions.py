"""Line numbers are not behaviour, unless the code inspects frames, tracebacks or source lines.

That is so if this module does, if it calls a project function that does, or if a file that imports it does. Merely
printing a traceback counts only in tests. A change that moves no inspected line passes.

Accepted:

    - import os
      print(1)

Refused:

    - import os
      import sys
      print(sys._getframe().f_lineno)
"""

import ast
from collections.abc import Iterator

from ...analysis.introspection import looks
from ...analysis.names import called_names, is_test_file, last_name
from ...analysis.scopes import line_of
from ...evidence import Remark
from ...verdict import Problem, doubt
from ..case import Case

ID = "positions"


def check(case: Case) -> Iterator[Problem]:
    before = case.before
    if not case.changes:
        return
    shifts = any(len(hunk.old) != len(hunk.new) for hunk in case.hunks)
    functions = {before.function_around(change.node) for change in case.changes} - {None}
    kinds = ("lines", "tracebacks") if is_test_file(case.facts.path) else ("lines",)
    reason: object = None
    nodes = [look.node for look in looks(before) if look.kind in kinds and not case.is_removed(look.node)]
    # Without a shift only the text of the changed lines differs, which matters near the inspection.
    if nodes and (shifts or functions):
        reason = Remark(
            f"{before.quote(nodes[0])} on line {line_of(nodes[0])} inspects lines", tuple(map(line_of, nodes))
        )
    if not reason and shifts:
        first = case.hunks[0].old.start
        below = {last_name(before, call) for call in before.nodes(ast.Call) if call.lineno >= first}
        reason = case.facts.trait(below, "lines") or case.facts.inspector("lines")
    elif not reason and functions:
        reason = case.facts.trait({name for f in functions if f for name in called_names(before, f)}, "lines")
    if reason:
        line = case.hunks[0].old.start
        yield doubt(ID, line, f"The change at line {line} alters the file's lines, and {reason}.", reason)
