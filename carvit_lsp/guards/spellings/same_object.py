"""Uses another name of the very same standard object: `OSError` for `IOError`, `open` for `io.open`, `re.IGNORECASE`
for `re.I`.

Conditions: `builtin`, `version`.

Accepted:

      try:
          open("missing")
    - except (IOError, OSError):
    + except OSError:
          pass

Refused:

      try:
          open("missing")
    - except (IOError, ValueError):
    + except OSError:
          pass
"""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import chain, qualified
from ...analysis.scopes import line_of
from ...core.assumptions import Assumption
from ...core.evidence import RUNNING_IT
from ...core.verdict import Problem, doubt
from ..case import Case
from ..compare import Change, Pairs, paired
from ..conditions import builtin

ID = "same-object"
SUMMARY = "Uses the object's usual name."
ADVICE = "Replace only the old name with its usual one, and keep the others."
ASSUMES: tuple[Assumption, ...] = (Assumption.BUILTINS,)

_FLAGS = {
    "A": "ASCII",
    "I": "IGNORECASE",
    "L": "LOCALE",
    "M": "MULTILINE",
    "S": "DOTALL",
    "U": "UNICODE",
    "X": "VERBOSE",
}
_ERRORS = "builtins.IOError builtins.EnvironmentError os.error socket.error select.error mmap.error resource.error"
_USUAL = dict.fromkeys(_ERRORS.split(), "OSError") | {"io.open": "open"}


def match(before: Module, old: ast.AST, new: ast.AST | None) -> Pairs | None:
    if isinstance(old, ast.Tuple) and isinstance(new, ast.expr) and isinstance(before.parent(old), ast.ExceptHandler):
        kept = new.elts if isinstance(new, ast.Tuple) else [new]
        others = [kind for kind in old.elts if "OSError" not in (ast.unparse(kind), _usual(before, kind))]
        new_others = [kind for kind in kept if ast.unparse(kind) != "OSError"]
        return paired(others, new_others) if len(others) < len(old.elts) and len(new_others) < len(kept) else None
    if isinstance(new, (ast.Name, ast.Attribute)) and isinstance(new.ctx, ast.Load):
        return [] if _usual(before, old) == ast.unparse(new) else None
    return None


def check(case: Case, change: Change) -> Iterator[Problem]:
    before, line = case.before, line_of(change.node)
    for old in getattr(change.node, "elts", [change.node]):
        if usual := _usual(before, old):
            root = chain(old)[0]
            assert isinstance(root, ast.Name)
            if "." not in usual:
                yield from builtin.check(case, old, usual)
            if not (bindings := before.bindings_of(root)):
                yield from builtin.check(case, old, root.id)
            elif not all(isinstance(binding.node, ast.alias) for binding in bindings):
                yield doubt(
                    ID, line, f"`{root.id}` on line {line} is a variable, which other code may change.", RUNNING_IT
                )
            elif shadow := case.facts.module_shadowing((qualified(before, root) or "").partition(".")[0]):
                yield doubt(
                    ID, line, f"`{root.id}` on line {line} may not be from the standard library: {shadow}.", RUNNING_IT
                )


def _usual(module: Module, node: ast.AST) -> str | None:
    if node not in module.scopes.scope_of or not isinstance(getattr(node, "ctx", None), ast.Load):
        return None
    origin = qualified(module, node) or ""
    if isinstance(node, ast.Attribute) and node.attr in _FLAGS and origin == f"re.{node.attr}":
        return f"{ast.unparse(node.value)}.{_FLAGS[node.attr]}"
    return _USUAL.get(origin)
