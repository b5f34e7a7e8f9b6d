"""Laws of the builtin functions, of strings and of statements."""

import ast

from ...analysis.templates import template
from ..types.standard import EXCEPTION_CLASS, NO_TUPLE
from ..version import Version
from .conditions import A_BOOL, A_BUILTIN, A_KEY, A_STR
from .law import Condition, Found, Law


def _has_one_field(version: Version, node: ast.AST, found: Found) -> bool:
    return (
        (parts := template(node)) is not None
        and parts.lone is not None
        and len(parts.fields) == 1
        and version.is_of(parts.lone, NO_TUPLE, "may be a tuple, which `%` would unpack.")
    )


def _is_a_generator(version: Version, node: ast.AST, found: Found) -> bool:
    return isinstance(found["ITEMS"], ast.GeneratorExp)


def _has_more(version: Version, node: ast.AST, found: Found) -> bool:
    return bool(found["REST"])


LAWS = (
    Law("lone-operand", "TEXT % X", "TEXT % (X,)", provided=_has_one_field, in_place=True),
    Law("range-from-zero", "range(0, N)", "range(N)"),
    Law("range-by-one", "range(A, B, 1)", "range(A, B)"),
    Law("print-nothing", 'print("", **OPTIONS)', "print(**OPTIONS)"),
    Law("zip-not-strict", "zip(*ITEMS, strict=False)", "zip(*ITEMS)"),
    Law("smaller", "min(A, B)", "B if B < A else A"),
    Law("larger", "max(A, B)", "B if B > A else A"),
    Law("one-class", "isinstance(X, (A,))", "isinstance(X, A)"),
    Law(
        "several-classes",
        "isinstance(X, (A, *REST))",
        "isinstance(X, A) or isinstance(X, (*REST,))",
        provided=_has_more,
    ),
    Law("equal-to-none", "X == None", "X is None", {"X": A_BUILTIN}),
    Law("unequal-to-none", "X != None", "X is not None", {"X": A_BUILTIN}),
    Law("equal-to-true", "X == True", "X", {"X": A_BOOL}),
    Law("equal-to-false", "X == False", "not X", {"X": A_BOOL}),
    Law("in-one", "X in (A,)", "X == A", {"X": A_KEY, "A": A_KEY}),
    Law("in-a-tuple", "X in (A, *REST)", "X == A or X in (*REST,)", {"X": A_KEY, "A": A_KEY}, _has_more),
    Law("in-a-list", "X in [*ITEMS]", "X in (*ITEMS,)"),
    Law("in-a-set", "X in {*ITEMS}", "X in (*ITEMS,)", {"X": A_KEY, "ITEMS": A_KEY}),
    *(
        law
        for end in ("startswith", "endswith")
        for law in (
            Law(f"{end}-one", f"S.{end}((A,))", f"S.{end}(A)", {"S": A_STR, "A": A_STR}),
            Law(
                f"{end}-any",
                f"S.{end}((A, *REST))",
                f"S.{end}(A) or S.{end}((*REST,))",
                {"S": A_STR, "A": A_STR},
                _has_more,
            ),
        )
    ),
    *(
        Law(f"encode-as-{name}", f"S.encode({name!r})", "S.encode()", {"S": A_STR})
        for name in ("utf-8", "UTF-8", "utf8", "UTF8")
    ),
    Law("join-a-generator", "S.join(ITEMS)", "S.join(list(ITEMS))", {"S": A_STR}, _is_a_generator, in_place=True),
    Law("raise-a-class", "raise E()", "raise E", {"E": Condition(EXCEPTION_CLASS, "may not be an exception class.")}),
)
