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
import dataclasses
import re
from collections.abc import Iterator, Sequence

from ...analysis.introspection import looks
from ...analysis.names import called_names, is_test_file, last_name
from ...analysis.scopes import line_of
from ...core.evidence import Remark
from ...core.source import Hunk
from ...core.verdict import Problem, doubt
from ..case import Case

ID = "positions"

_READS_SOURCE = re.compile(
    r"source|getline|linecache|co_positions|extract_|info|frames|stack|format_|print_|trace", re.I
)


def check(case: Case) -> Iterator[Problem]:
    """A respelling gets a doubt for each place, so that a batch can leave out just those."""
    if not case.is_respelling:
        if case.changes and (reason := _reason(case, case.hunks, [change.node for change in case.changes])):
            yield _doubt(case.hunks[0].old.start, reason)
        return
    shifting = [hunk for hunk in case.hunks if len(hunk.old) != len(hunk.new)]
    if shifting and (reason := _reason(case, shifting, ())):
        yield from (_doubt(hunk.old.start, reason) for hunk in shifting)
    by_function: dict[ast.AST | None, list[ast.AST]] = {}
    for change in case.changes:
        by_function.setdefault(case.before.function_around(change.node), []).append(change.node)
    readers = [
        node
        for node in _inspections(case)
        if _READS_SOURCE.search(getattr(node, "attr", None) or case.before.text(node))
    ]
    anywhere = _remark(case, readers) or case.facts.inspector("lines", "getsource")
    for function, nodes in by_function.items():
        if reason := anywhere or (function and case.facts.trait(called_names(case.before, function), "lines")):
            yield from (_doubt(line_of(node), reason) for node in nodes)


def _reason(case: Case, hunks: Sequence[Hunk], changed: Sequence[ast.AST]) -> object:
    before, first = case.before, hunks[0].old.start
    shifts = any(len(hunk.old) != len(hunk.new) for hunk in hunks)
    functions = set(filter(None, map(before.function_around, changed)))
    # Without a shift only the text of the changed lines differs, which matters near the inspection.
    reason: object = _remark(case, _inspections(case)) if shifts or functions else None
    if not reason and shifts:
        below = {last_name(before, call) for call in before.nodes(ast.Call) if call.lineno >= first}
        reason = case.facts.trait(below, "lines") or case.facts.inspector("lines")
    elif not reason and functions:
        reason = case.facts.trait({name for function in functions for name in called_names(before, function)}, "lines")
    return reason


def _inspections(case: Case) -> list[ast.AST]:
    kinds = ("lines", "tracebacks") if is_test_file(case.facts.path) else ("lines",)
    return [look.node for look in looks(case.before) if look.kind in kinds and not case.is_removed(look.node)]


def _remark(case: Case, nodes: list[ast.AST]) -> Remark | None:
    if not nodes:
        return None
    return Remark(
        f"{case.before.quote(nodes[0])} on line {line_of(nodes[0])} inspects lines", tuple(map(line_of, nodes))
    )


def _doubt(line: int, reason: object) -> Problem:
    problem = doubt(ID, line, f"The change at line {line} alters the file's lines, and {reason}.", reason)
    return dataclasses.replace(problem, is_about_lines=True)
