"""Laws of lists, tuples, sets and dicts."""

import ast

from ..version import Version
from .conditions import A_BUILTIN_ITERABLE, A_DICT, A_KEY, A_LIST, A_TUPLE
from .law import Found, Law


def _is_a_name(version: Version, node: ast.AST, found: Found) -> bool:
    return isinstance(found["X"], ast.Name)


def _has_a_display(version: Version, node: ast.AST, found: Found) -> bool:
    """Otherwise every sum would be in doubt."""
    return any(isinstance(found[name], (ast.List, ast.Tuple)) for name in "AB")


LAWS = (
    Law("joined-lists", "A + B", "[*A, *B]", {"A": A_LIST, "B": A_LIST}, _has_a_display),
    Law("joined-tuples", "A + B", "(*A, *B)", {"A": A_TUPLE, "B": A_TUPLE}, _has_a_display),
    Law("in-keys", "K in D.keys()", "K in D", {"D": A_DICT}),
    Law("get-or-none", "D.get(K)", "D.get(K, None)", {"D": A_DICT}),
    Law("get-or-default", "D.get(K, V)", "D[K] if K in D else V", {"D": A_DICT, "K": A_KEY}),
    Law("each-as-it-is", "[X for X in ITEMS]", "list(ITEMS)", {"ITEMS": A_BUILTIN_ITERABLE}, _is_a_name, in_place=True),
    Law(
        "each-in-turn",
        "list(X for X in ITEMS)",
        "list(ITEMS)",
        {"ITEMS": A_BUILTIN_ITERABLE},
        _is_a_name,
        in_place=True,
    ),
)
