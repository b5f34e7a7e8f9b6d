"""`match`, step by step as CPython does it. A case's names are bound only once all of its pattern has matched."""

import ast
import builtins
from abc import ABC

from ..graph import Label, Operand, Register, Variable
from ..values import NONE, Named, const
from .expressions import Expressions

Captures = dict[Variable, Register]


class Patterns(Expressions, ABC):
    def match(self, node: ast.Match) -> None:
        subject, end = self.value(node.subject), Label()
        for case in node.cases:
            captures: Captures = {}
            self._pattern(case.pattern, subject, captures, failed := Label())
            for variable, value in captures.items():
                self.store(variable, value)
            if case.guard:
                self.test(case.guard, failed)
            self.block(case.body)
            self.jump(end)
            self.mark(failed)
        self.mark(end)

    def _pattern(self, node: ast.pattern, subject: Operand, captures: Captures, failed: Label) -> None:
        with self.at(node):
            match node:
                case ast.MatchValue():
                    equal = self.compute("compare", subject, self.value(node.value), detail="Eq")
                    self.do("truth", equal, other=failed)
                case ast.MatchSingleton():
                    self.do("truth", self.compute("is", subject, const(node.value)), other=failed)
                case ast.MatchAs(pattern=ast.pattern() as inner):
                    self._pattern(inner, subject, captures, failed)
                case ast.MatchOr():
                    matched = Label()
                    for option in node.patterns:
                        self._pattern(option, subject, captures, other := Label())
                        self.jump(matched)
                        self.mark(other)
                    self.jump(failed)
                    self.mark(matched)
                case ast.MatchSequence():
                    self._sequence(node.patterns, subject, captures, failed)
                case ast.MatchMapping():
                    subject = self._mapping(node, subject, captures, failed)
                case ast.MatchClass():
                    self._class(node, subject, captures, failed)
            if binding := self.module.scopes.binding_at.get(node):
                self.move(captures.setdefault((binding.scope, binding.name), self.register()), subject)

    def _sequence(self, patterns: list[ast.pattern], subject: Operand, captures: Captures, failed: Label) -> None:
        size, star = len(patterns), next((n for n, p in enumerate(patterns) if isinstance(p, ast.MatchStar)), None)
        self.do("is-a", subject, detail="sequence", other=failed)
        if star is None or size > 1:
            self._has_length(subject, "Eq" if star is None else "GtE", size - (star is not None), failed)
        if all(map(_is_wildcard, patterns)):
            return
        if star is None or not _is_wildcard(patterns[star]):
            self._each(patterns, self.compute("unpack", subject, detail=(size, star)), captures, failed)
            return
        for number, pattern in enumerate(patterns):
            if not _is_wildcard(pattern):
                index: Operand = const(number)
                if number > star:
                    index = self.compute("binary", self.compute("length", subject), const(size - number), detail="Sub")
                self._pattern(pattern, self.compute("getitem", subject, index), captures, failed)

    def _mapping(self, node: ast.MatchMapping, subject: Operand, captures: Captures, failed: Label) -> Operand:
        """Gives what `**rest` takes."""
        self.do("is-a", subject, detail="mapping", other=failed)
        if node.keys:
            self._has_length(subject, "GtE", len(node.keys), failed)
        keys = self.compute("tuple", *map(self.value, node.keys))
        if node.keys:
            self._each(node.patterns, self.compute("match-keys", subject, keys, other=failed), captures, failed)
        return self.compute("match-rest", subject, keys) if node.rest else NONE

    def _class(self, node: ast.MatchClass, subject: Operand, captures: Captures, failed: Label) -> None:
        kind, patterns = self.value(node.cls), [*node.patterns, *node.kwd_patterns]
        if (
            not patterns
            and isinstance(kind, Named)
            and kind.kind == "builtin"
            and isinstance(getattr(builtins, kind.name, None), type)
        ):
            self.do(
                "truth", self.compute("call", Named("builtin", "isinstance"), subject, kind, detail=()), other=failed
            )
        else:
            detail = len(node.patterns), tuple(node.kwd_attrs)
            self._each(
                patterns, self.compute("match-class", subject, kind, detail=detail, other=failed), captures, failed
            )

    def _each(self, patterns: list[ast.pattern], values: Operand, captures: Captures, failed: Label) -> None:
        for number, pattern in enumerate(patterns):
            self._pattern(pattern, self.compute("pick", values, detail=number), captures, failed)

    def _has_length(self, subject: Operand, op: str, size: int, failed: Label) -> None:
        self.do("truth", self.compute("compare", self.compute("length", subject), const(size), detail=op), other=failed)


def _is_wildcard(node: ast.pattern) -> bool:
    return isinstance(node, (ast.MatchAs, ast.MatchStar)) and node.name is None
