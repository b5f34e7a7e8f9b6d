"""The new code runs on the oldest Python that the project declares.

That is the lowest of ruff's `target-version`, `requires-python`, and `python_requires` in `setup.cfg` or `setup.py`. If
there is none, Carvit takes ruff's default, and says so once.

Accepted:

    - class Cart(object):
    + class Cart:
          pass
    == setup.cfg
      [options]
      python_requires = >=3.6

Refused:

    - class Cart(object):
    + class Cart:
          pass
    == setup.cfg
      [options]
      python_requires = >=2.7
"""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.scopes import line_of
from ...core.verdict import Problem, doubt
from ..case import Case

ID = "version"

_F_STRING_START = re.compile(r"""(?:^|\s)(?:f|rf|fr)('''|\"\"\"|'|")""", re.IGNORECASE)
_NEWER_NODES: dict[type, tuple[tuple[int, int], str]] = {
    ast.Nonlocal: ((3, 0), "`nonlocal`"),
    ast.YieldFrom: ((3, 3), "`yield from`"),
    ast.JoinedStr: ((3, 6), "The f-string"),
    ast.AnnAssign: ((3, 6), "The annotation"),
    ast.NamedExpr: ((3, 8), "`:=`"),
    ast.Match: ((3, 10), "`match`"),
    ast.TryStar: ((3, 11), "`except*`"),
}


def check(case: Case) -> Iterator[Problem]:
    if upgrade := next((finding for finding in case.cleared if finding.policy.needs_python_3), None):
        yield from needs(case, upgrade.line, (3, 0), f"The fix for {upgrade.code}")
    if case.is_rewording:
        old, new = case.differing
        had = Counter(what for _, _, what in _newer_syntax(case.before, old))
        found = list(_newer_syntax(case.after, new))
        added = Counter(what for _, _, what in found) - had
        for line, python, what in found:
            if added[what]:
                yield from needs(case, case.old_line(line), python, what)


def needs(case: Case, line: int, python: tuple[int, int], what: str) -> Iterator[Problem]:
    if (oldest := case.facts.python) < python:
        note = f"{what} on line {line} needs Python {python[0]}.{python[1]}"
        yield doubt(ID, line, f"{note}, and the project supports {oldest[0]}.{oldest[1]}.")


def _newer_syntax(module: Module, statements: list[ast.stmt]) -> Iterator[tuple[int, tuple[int, int], str]]:
    """Ruff reports these only for a version that it is told."""
    text = module.source.text
    lines = {line for statement in statements for line in module.full_lines(statement)}
    kinds = (*_NEWER_NODES, ast.List, ast.Tuple, ast.With, ast.AsyncWith, ast.FormattedValue)
    for node in (node for kind in kinds for node in module.scopes.by_type.get(kind, ()) if line_of(node) in lines):
        if found := _NEWER_NODES.get(type(node)):
            yield line_of(node), *found
        match node:
            case ast.List(parts, ast.Load()) | ast.Tuple(parts, ast.Load()) if any(
                isinstance(p, ast.Starred) for p in parts
            ):
                yield node.lineno, (3, 5), "`*` in a display"
            case ast.With(items) | ast.AsyncWith(items) if len(items) > 1 or items[0].optional_vars:
                ends = [module.end(item.optional_vars or item.context_expr) for item in items]
                gaps = zip([module.start(node), *ends], (module.start(i.context_expr) for i in items), strict=False)
                opening, *others = (re.sub("#.*", "", text[start:end]) for start, end in gaps)
                first = items[0]
                closing = text[module.end(first.context_expr) : module.start(first.optional_vars or first.context_expr)]
                if opening.count("(") > (closing + "".join(others[:1]).partition(",")[0]).count(")"):
                    yield node.lineno, (3, 9), "`with (...)`"
            case ast.FormattedValue(value) if sys.version_info >= (3, 12):
                if _needs_a_new_parser(module, node, module.text(value)):
                    yield node.lineno, (3, 12), "This f-string"


def _needs_a_new_parser(module: Module, field: ast.FormattedValue, code: str) -> bool:
    """Whether the field has a backslash, or what would have ended its string."""
    whole = next(node for node in reversed(list(module.ancestry(field))) if isinstance(node, ast.JoinedStr))
    written = module.source.text[module.start(whole) : module.start(field)]
    quote = (_F_STRING_START.findall(written) or ['"'])[-1]
    return "\\" in code or quote in code or (len(quote) == 1 and bool(re.search("[\r\n]", module.text(field))))
