"""F-strings, `%` and `.format`, as the values that each formats and the text that it makes of them."""

import ast
from abc import ABC
from collections.abc import Iterator
from contextlib import contextmanager

from ...analysis.templates import Field, numbered, template
from ..graph import Operand, Unsupported
from ..values import const
from .loops import Loops


class Strings(Loops, ABC):
    given: dict[ast.AST, Operand]
    """Expressions that have been evaluated already."""

    def f_string(self, node: ast.JoinedStr) -> Operand:
        parts = []
        for part in node.values:
            if isinstance(part, ast.Constant):
                parts.append(self.value(part))
            elif isinstance(part, ast.FormattedValue):
                value = self.value(part.value)
                if part.format_spec and any(isinstance(p, ast.FormattedValue) for p in ast.walk(part.format_spec)):
                    if part.conversion > 0:  # Python 3.13 converts the value before it evaluates the spec.
                        self.do("scope", detail="conversion and computed spec")
                spec = self.value(part.format_spec) if part.format_spec else const("")
                with self.at(part.value):
                    parts.append(self.shown(value, chr(part.conversion) if part.conversion > 0 else "", spec))
            else:
                raise Unsupported("it has syntax that is newer than Python 3.11", node)
        return self.compute("text", *parts)

    def shown(self, value: Operand, conversion: str, spec: Operand) -> Operand:
        return self.compute("format", self.compute("convert", value, detail=conversion) if conversion else value, spec)

    def formatted(self, node: ast.BinOp | ast.Call) -> Operand | None:
        """None unless it formats a constant text that one version has and the other has not."""
        if not self.attempt.uses_laws:
            return None
        if not (found := template(node)):
            return self._with_starred_arguments(node) if isinstance(node, ast.Call) else None
        if found.lone or not self.version.differs(node):
            return None
        self.attempt.laws["fields"] = None
        is_early = found.shows_early(self.attempt.outside.python)
        if is_early is None:
            self.attempt.depends_on_python |= len(found.fields) > 1
            is_early = self.attempt.formats_early
        with self.known({} if is_early else {argument: self.value(argument) for argument in found.arguments}):
            parts: list[Operand] = [const(found.texts[0])]
            for field, text in zip(found.fields, found.texts[1:], strict=True):
                parts += [self._field(field), const(text)]
        return self.compute("text", *parts)

    @contextmanager
    def known(self, values: dict[ast.expr, Operand]) -> Iterator[None]:
        outer, self.given = self.given, self.given | dict[ast.AST, Operand](values.items())
        yield
        self.given = outer

    def _field(self, field: Field) -> Operand:
        value = self.value(field.value)
        with self.at(field.argument):
            if not field.percent:
                return self.shown(value, field.conversion, const(field.spec))
            flags, width, precision, kind = (
                field.percent[part] or "" for part in ("flags", "width", "precision", "type")
            )
            precision = precision and f".{int(precision[1:] or 0)}"
            if kind in "sra":
                return self.shown(value, kind, const(("<" if "-" in flags else ">") * bool(width) + width + precision))
            return self.compute("percent", value, detail=(flags, width, precision, kind))

    def _with_starred_arguments(self, node: ast.Call) -> Operand | None:
        """Only the numbering of the fields can be seen through."""
        if (parts := numbered(node)) is None or not self.version.differs(node):
            return None
        fields = (
            (text or "").replace("{", "{{").replace("}", "}}")
            + ("" if name is None else f"{{{name}{'!' * bool(conversion)}{conversion or ''}:{spec}}}")
            for text, name, spec, conversion in parts
        )
        return self.call(self.compute("getattr", const("".join(fields)), detail="format"), node.args, node.keywords)
