"""The conditions that every rewrite shares when it takes a binding away."""

import ast
from collections.abc import Iterator

from ...analysis.scopes import Binding
from ...core.verdict import Problem
from ..case import Case
from . import other_files, public_api, reflection, roles, scope


def check(case: Case, binding: Binding) -> Iterator[Problem]:
    yield from scope.check(case, binding)
    is_handler = isinstance(binding.node, ast.ExceptHandler)
    if binding.scope.kind == "module" and not is_handler and scope.outlives_its_scope(case, binding):
        yield from other_files.check(case, binding)
        yield from roles.check(case, binding)
        yield from public_api.check(case, binding)
    yield from reflection.check(case, binding)
