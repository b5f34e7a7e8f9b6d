"""Text as Python sees it: only `\\n`, `\\r\\n` and `\\r` end a line."""

import difflib
import io
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

BOM = "\ufeff"


@dataclass(frozen=True)
class Source:
    """A text without its byte order mark. Lines count from 1, columns from 0 in code points."""

    text: str

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def newline(self) -> str:
        return (line_ending(self.lines[0]) if self.lines else "") or "\n"

    @cached_property
    def _starts(self) -> Sequence[int]:
        return line_starts(self.text)

    def line(self, number: int) -> str:
        """The line without its ending; empty outside the text."""
        return self.lines[number - 1].rstrip("\r\n") if 1 <= number <= len(self.lines) else ""

    def is_blank(self, number: int) -> bool:
        return 1 <= number <= len(self.lines) and not self.line(number).strip(" \t")

    def offset(self, line: int, column: int = 0) -> int:
        return self._starts[line - 1] + column if line < len(self._starts) else len(self.text)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        if line > len(self.lines) > 0 and not line_ending(self.lines[-1]):
            line -= 1
        return line, offset - self._starts[line - 1]


@dataclass(frozen=True)
class Hunk:
    """The lines `old` became the lines `new`. Either range may be empty."""

    old: range
    new: range


def split_lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


@lru_cache(maxsize=4)
def line_starts(text: str) -> Sequence[int]:
    """The offset of each line, and last the length of the text."""
    return tuple(accumulate(map(len, io.StringIO(text, newline="")), initial=0))


def line_ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\f"))]


def hunks(old: Sequence[object], new: Sequence[object]) -> list[Hunk]:
    """Where two sequences differ, counted from 1. Of adjacent equal items, the earlier counts as the removed one."""
    shortest = min(len(old), len(new))
    tail = next((i for i in range(shortest) if old[-1 - i] != new[-1 - i]), shortest)
    head = next((i for i in range(shortest - tail) if old[i] != new[i]), shortest - tail)
    matcher = difflib.SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    first = head + 1
    return [
        Hunk(range(first + a, first + b), range(first + c, first + d))
        for tag, a, b, c, d in matcher.get_opcodes()
        if tag != "equal"
    ]


def moved_to(line: int, changes: Sequence[Hunk]) -> range:
    """The lines of the new text that stand for a line of the old one."""
    shift = 0
    for hunk in changes:
        if line in hunk.old:
            return hunk.new
        if line < hunk.old.start:
            break
        shift = hunk.new.stop - hunk.old.stop
    return range(line + shift, line + shift + 1)


def carried(before: Source, after: Source, current: Source) -> str | None:
    """`current` with the change from `before` to `after`, moved to where its lines are now. None if any has changed."""
    drift, lines = hunks(before.lines, current.lines), list(current.lines)
    for change in reversed(hunks(before.lines, after.lines)):
        old, new = change.old, change.new
        if any(edit.old.start < old.stop and old.start < edit.old.stop for edit in drift):
            return None
        shift = sum(len(edit.new) - len(edit.old) for edit in drift if edit.old.stop <= old.start)
        lines[old.start - 1 + shift : old.stop - 1 + shift] = after.lines[new.start - 1 : new.stop - 1]
    return "".join(lines)


def unified_diff(before: str, after: str, name: str) -> str:
    lines = difflib.unified_diff(split_lines(before), split_lines(after), f"a/{name}", f"b/{name}")
    return "".join(line if line_ending(line) else line + "\n\\ No newline at end of file\n" for line in lines)
