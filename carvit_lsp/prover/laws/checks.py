"""Laws that write the checks of `unittest` as `assert` statements."""

import ast
from functools import partial

from ...analysis.scopes import FUNCTIONS
from ...core.assumptions import Assumption
from ..version import Version
from .law import Found, Law

_TESTS = {
    "Equal(A, B": "A == B",
    "NotEqual(A, B": "A != B",
    "True(A": "A",
    "False(A": "not A",
    "Is(A, B": "A is B",
    "IsNot(A, B": "A is not B",
    "IsNone(A": "A is None",
    "IsNotNone(A": "A is not None",
    "In(A, B": "A in B",
    "NotIn(A, B": "A not in B",
    "IsInstance(A, B": "isinstance(A, B)",
    "NotIsInstance(A, B": "not isinstance(A, B)",
    "Less(A, B": "A < B",
    "LessEqual(A, B": "A <= B",
    "Greater(A, B": "A > B",
    "GreaterEqual(A, B": "A >= B",
}
_ENDINGS = {")": "", ", MESSAGE)": ", MESSAGE", ", msg=MESSAGE)": ", MESSAGE"}
_PLAIN = (
    "The check is now a plain `assert`: `python -O` can skip it, its message is another and is computed only on "
    "failure, and no method of the test class has a part in it."
)


def _is_on_a_name(version: Version, node: ast.AST, found: Found) -> bool:
    return isinstance(found["SELF"], ast.Name)


def _is_unittests(method: str, version: Version, node: ast.AST, found: Found) -> bool:
    """A module that names AssertionError may look at what a failed check says."""
    module, receiver = version.module, found["SELF"]
    bindings = module.bindings_of(receiver) if isinstance(receiver, ast.Name) else []
    if len(bindings) != 1 or not isinstance(function := bindings[0].scope.node, FUNCTIONS):
        return False
    owner, first = module.parent(function), (*function.args.posonlyargs, *function.args.args)[:1]
    is_bound = bindings[0].node in first and receiver.id == "self"
    is_quiet = isinstance(found.get("MESSAGE", ast.Constant("")), ast.Constant)
    if not (is_bound and is_quiet and isinstance(owner, ast.ClassDef)) or "AssertionError" in module.source.text:
        return False
    return version.attempt.outside.has_plain_checks(version.known_at(owner), method)


LAWS = tuple(
    law
    for start, test in _TESTS.items()
    for end, message in _ENDINGS.items()
    for method, forms in [(f"assert{start.partition('(')[0]}", (f"SELF.assert{start}{end}", f"assert {test}{message}"))]
    for law in (
        Law(method, *forms, provided=partial(_is_unittests, method), assumes=Assumption.ASSERTS, in_place=True),
        Law("plain-assert", *forms, provided=_is_on_a_name, changes=_PLAIN, in_place=True),
    )
)
