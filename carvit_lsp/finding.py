"""One ruff diagnostic."""

from dataclasses import dataclass, field

SYNTAX_ERROR = "invalid-syntax"
GUARDED_RULES = frozenset({"F401", "F811", "F841"})
"""The rules whose fixes are listed rewrites. A fix for any other rule is `review` at best."""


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
    def is_guarded(self) -> bool:
        return self.code in GUARDED_RULES


def spliced(text: str, splices: list[Splice] | tuple[Splice, ...]) -> str:
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end), reverse=True):
        text = text[: splice.start] + splice.text + text[splice.end :]
    return text
