"""Laws of `logging`. Each changes what a handler is given."""

import ast
import re

from ...analysis.names import last_name
from ..version import Version
from .law import Found, Law

_LEVELS = ("debug", "info", "warning", "error", "exception", "critical")


def _is_a_logger(version: Version, node: ast.AST, found: Found) -> bool:
    is_written = node in version.module.scopes.scope_of
    return is_written and "log" in last_name(version.module, found["LOG"]).lower()


def _as_an_f_string(version: Version, node: ast.AST, found: Found) -> bool:
    text = found["TEXT"].value if isinstance(found["TEXT"], ast.Constant) else None
    if not (isinstance(text, str) and _is_a_logger(version, node, found)):
        return False
    pieces, values = re.split(r"(%.?)", text), list(found["VALUES"])
    fields = [piece for piece in pieces[1::2] if piece != "%%"]
    if not values or len(fields) != len(values) or not set(fields) <= {"%s", "%r"}:
        return False
    parts: list[ast.expr] = [
        ast.FormattedValue(values.pop(0), ord("r") if piece == "%r" else -1, None)
        if number % 2 and piece != "%%"
        else ast.Constant(piece[number % 2 :])
        for number, piece in enumerate(pieces)
    ]
    found["MESSAGE"] = ast.JoinedStr(parts)
    return True


def _becomes_exception(version: Version, node: ast.AST, found: Found) -> bool:
    return _is_a_logger(version, node, found) and version.other.spells(".exception(") > version.spells(".exception(")


LAWS = (
    *(
        Law(
            "lazy-message",
            f"LOG.{level}(TEXT, *VALUES, **OPTIONS)",
            f"LOG.{level}(MESSAGE, **OPTIONS)",
            provided=_as_an_f_string,
            changes="The values are formatted with `str()` and only once the message is shown. Handlers get them apart "
            "from the text, and an error in formatting is printed, not raised.",
            in_place=True,
            undoes=True,
        )
        for level in _LEVELS
    ),
    Law(
        "with-traceback",
        "LOG.error(*VALUES, **OPTIONS)",
        "LOG.exception(*VALUES, **OPTIONS)",
        provided=_becomes_exception,
        changes="The log now has the traceback of the exception that is being handled.",
        in_place=True,
    ),
)
