"""The result compiles. It is never run.

Accepted:

      def main():
    -     r = 1
    +     pass

Refused:

      def main():
    -     r = 1
"""

import ast
from collections.abc import Iterator

from ...analysis.module import ParseError, compiled
from ...core.verdict import Problem, fault
from ..case import Case

ID = "compiles"


def check(case: Case) -> Iterator[Problem]:
    # Unchanged statements compiled before, and only `__future__` imports bear on the others.
    body = case.after.tree.body
    futures = [n for n, s in enumerate(body, 1) if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
    part = list(dict.fromkeys(body[: max(futures, default=0)] + case.differing[1]))
    try:
        compiled(ast.Module(part, []), ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if case.facts.path.suffix == ".ipynb" else 0)
    except ParseError as error:
        yield problem(error)


def problem(error: ParseError) -> Problem:
    advice = "Write `pass` where a block would be empty." if "indented block" in str(error) else ""
    return fault(ID, error.line, f"The result does not compile. {error} {advice or 'Keep whole, indented lines.'}")
