"""No other code gets the name from this module.

That covers imports and attribute reads, through aliases, chains and star imports; dotted strings in code and
configuration; doctests and notebooks; stubs; `__all__`, also built at run time; and what pytest and other tools look
up by name.

Accepted:

    - from math import tau
      LIMIT = 3
    == main.py
      from target import LIMIT

Refused:

    - from math import tau
      LIMIT = 3
    == main.py
      import target
      print(target.tau)
"""

import ast
from collections.abc import Iterator

from ...analysis import known
from ...analysis.exports import exports
from ...analysis.imports import imports
from ...analysis.names import is_test_file, last_name
from ...analysis.scopes import Binding
from ...core.evidence import Remark
from ...core.verdict import Problem, doubt, fault
from ..case import Case

ID = "other-files"


def check(case: Case, binding: Binding) -> Iterator[Problem]:
    name, line = binding.name, binding.line
    if use := case.facts.outside_use(name) or case.facts.stub_declaring(name):
        note = f"`{name}` looks unused here, but {use}."
        yield fault(ID, line, note) if use.is_certain else doubt(ID, line, note, use)
    if declared := exports(case.before):
        if name in declared.names:
            yield fault(ID, line, f"`{name}` looks unused here, but it joins `__all__` (line {declared.line}).")
        elif not declared.is_complete:
            note = f"`__all__` (line {declared.line}) is built at run time, and may name `{name}`."
            yield doubt(ID, line, note)
    if known.listed("entry-names", f"{case.facts.path.name}:{name}"):
        note = f"`{name}` looks unused here, but tools look that name up in such a module."
        yield doubt(ID, line, note)
    if reason := _collected(case, binding):
        yield doubt(ID, line, f"`{name}` looks unused here, but {reason}.", reason)


def _collected(case: Case, binding: Binding) -> object:
    """Why a test runner may want the import."""
    before, name = case.before, binding.name
    record = imports(before).get(binding.node) if isinstance(binding.node, ast.alias) else None
    if (
        record is None
        or record.name is None
        or (known.is_standard(record.dotted) and not case.facts.is_in_project(record))
    ):
        return None
    if case.facts.is_in_project(record) and (fixture := case.facts.trait([record.name], "fixture")):
        return fixture
    for function in before.functions:
        is_fixture = any("fixture" in last_name(before, decorator) for decorator in function.decorator_list)
        is_called_by_pytest = function.name.startswith("test") or is_fixture
        if is_called_by_pytest and any(p.arg == name for p in (*function.args.args, *function.args.kwonlyargs)):
            text = f"`{function.name}` on line {function.lineno} asks pytest for a fixture of that name"
            return Remark(text, (function.lineno,))
    for node, text in before.strings:
        if text == name and "fixture" in last_name(before, before.parent(node) or node):
            return Remark(f"line {node.lineno} asks pytest for a fixture of that name", (node.lineno,))
    paths = [case.facts.path, *case.facts.star_receivers(name)]
    if any(path.name == "conftest.py" for path in paths) and not case.facts.is_in_project(record) and name.islower():
        return "pytest takes fixtures and hooks from the names in `conftest.py`"
    runs_tests = any(other.parts[:1] in (("unittest",), ("pytest",)) for other in imports(before).values())
    if (runs_tests or any(map(is_test_file, paths))) and record.dotted.split(".")[0] not in (
        "pytest",
        "nose",
        "django",
        "fastapi",
    ):
        if known.listed("collected-names", name) or (record.name and case.facts.trait([record.name], "test-case")):
            return "a test runner collects such names from a test module"
    return None
