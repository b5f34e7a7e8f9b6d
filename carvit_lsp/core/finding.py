"""One ruff diagnostic."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .rules import BINDING_RULES, BUG_RULES, RECEIPT_RULES, REWRITTEN_RULES

SYNTAX_ERROR = "invalid-syntax"


@dataclass(frozen=True)
class Splice:
    """Replaces the text between two offsets."""

    start: int
    end: int
    text: str = ""


@dataclass(frozen=True, order=True)
class Finding:
    """Lines count from 1, columns from 0 in code points. `flagged` is the source text in that range."""

    line: int
    column: int
    end_line: int
    end_column: int
    code: str
    message: str
    flagged: str
    noqa_line: int = field(default=0, compare=False)
    url: str | None = field(default=None, compare=False)
    ruff_fix: tuple[Splice, ...] = field(default=(), compare=False, repr=False)
    is_ruff_fix_safe: bool = field(default=False, compare=False, repr=False)

    @property
    def is_unused_binding(self) -> bool:
        """Whether it is about an unused binding."""
        return self.code in BINDING_RULES

    @property
    def has_rewrite(self) -> bool:
        return self.code in REWRITTEN_RULES

    @property
    def can_be_trusted(self) -> bool:
        """Whether the `trust-ruff` setting can admit ruff's fix."""
        return self.is_ruff_fix_safe and self.code not in REWRITTEN_RULES | RECEIPT_RULES | BUG_RULES


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Splices that are equal count once."""
    parts, done = [], 0
    for splice in sorted(dict.fromkeys(splices), key=lambda splice: (splice.start, splice.end)):
        parts += [text[done : splice.start], splice.text]
        done = max(done, splice.end)
    return "".join(parts) + text[done:]
