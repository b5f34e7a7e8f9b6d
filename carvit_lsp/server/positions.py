"""Between offsets in a text and the lines and columns that an editor counts."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

from lsprotocol import types

from ..core.finding import Splice
from ..core.source import BOM, Source, hunks, line_ending, line_starts, split_lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Counting:
    """How an editor counts: its position encoding, and whether a carriage return alone ends a line."""

    encoding: str = "utf-16"
    breaks_at_lone_cr: bool = True

    def width(self, text: str) -> int:
        if text.isascii():
            return len(text)
        codec, unit = _CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // unit


class Positions:
    """One version of a buffer as its editor sees it. Offsets count in `source`, after any byte order mark."""

    def __init__(self, text: str, counting: Counting) -> None:
        self.source = Source(text.removeprefix(BOM))
        self._text = text
        self._mark = len(text) - len(self.source.text)
        self._counting = counting

    @cached_property
    def _starts(self) -> Sequence[int]:
        text = self._text
        if not self._counting.breaks_at_lone_cr and "\r" in text and "\n" in text:
            return [0, *(match.end() for match in re.finditer("\n", text))]
        return line_starts(text) if not text or text.endswith(("\r", "\n")) else line_starts(text)[:-1]

    def position(self, offset: int) -> types.Position:
        offset += self._mark
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._counting.width(self._text[self._starts[line] : offset]))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line or of the text stands for that end."""
        if position.line >= len(self._starts):
            return len(self.source.text)
        start, end = [*self._starts[position.line : position.line + 2], len(self._text)][:2]
        line = self._text[start:end].rstrip("\r\n")
        fitting = bisect_right(range(len(line) + 1), position.character, key=lambda n: self._counting.width(line[:n]))
        return max(start + fitting - 1 - self._mark, 0)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def replaced(self, where: types.Range, text: str) -> str:
        """The buffer after an edit of the editor's."""
        start, end = sorted(self._mark + self.offset(position) for position in (where.start, where.end))
        return self._text[:start] + text + self._text[end:]

    def edits(self, after: str) -> list[types.TextEdit]:
        """Edits that make `after` of the source, and leave every line and line end that stays the same alone."""
        old, new = self.source, Source(after)
        splices = (
            _trimmed(
                old.offset(hunk.old.start),
                old.text[old.offset(hunk.old.start) : old.offset(hunk.old.stop)],
                new.text[new.offset(hunk.new.start) : new.offset(hunk.new.stop)],
            )
            for hunk in hunks(old.lines, new.lines)
        )
        return list(map(self._edit, splices))

    def one_edit(self, after: str) -> types.TextEdit:
        """Coarser than `edits`, but in linear time."""
        return self._edit(_trimmed(0, self.source.text, after))

    def _edit(self, splice: Splice) -> types.TextEdit:
        """New last lines go before the text's last line end: Neovim adds a blank line to any that come after it."""
        end = line_ending(self.source.lines[-1]) if splice.start == len(self.source.text) > 0 else ""
        if end and splice.text and line_ending(split_lines(splice.text)[-1]) == end:
            splice = Splice(splice.start - len(end), splice.start - len(end), end + splice.text.removesuffix(end))
        return types.TextEdit(self.range(splice.start, splice.end), splice.text)


def _trimmed(start: int, old: str, new: str) -> Splice:
    """The replacement less what both sides begin and end with. No position may fall inside a `\\r\\n`."""
    head = len(commonprefix([old, new]).removesuffix("\r"))  # noqa: RUF071
    old, new = old[head:], new[head:]
    tail = len(commonprefix([old[::-1], new[::-1]]))  # noqa: RUF071
    if tail and any(text[len(text) - tail - 1 :].startswith("\r\n") for text in (old, new) if len(text) > tail):
        tail -= 1
    return Splice(start + head, start + head + len(old) - tail, new[: len(new) - tail])
