"""A notebook's cells as one Python module, so that the guards can judge the notebook as a whole.

Each cell is followed by a boundary statement, and its magics are masked. The text holds all that is needed to get the
cells back, so every function of a text works on a notebook without knowing about it.
"""

import ast
import dataclasses
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Self

from ..core.errors import SourceError
from ..core.finding import Finding
from ..core.source import Source, split_lines
from . import magics

NOTEBOOK_SUFFIX = ".ipynb"
CELL_OUTPUT = "cell-output"
"""The code of the finding that a text gets when an edit has changed what one of its cells displays."""

_END = "  # <end of cell> "
# What `%run` may do, in words that the guards know: bind any name now, and read any name later.
_ANYTHING = "from __notebook__ import *; print(lambda: globals())"
_BOUNDARY = re.compile(rf"(?:print\(\)|{re.escape(_ANYTHING)}){_END}(\w+)\s*")


class Cells:
    def __init__(self, sources: Sequence[str]) -> None:
        self.sources = list(sources)
        if any(magics.MARK in source or _END in source for source in sources):
            raise SourceError("A cell holds one of Carvit's own markers, `# <magic>` or `# <end of cell>`. Remove it.")
        self._bodies = [magics.masked(source + "\n") for source in sources]
        self._shown = [_displayed(body) for body in self._bodies]
        self._chunks = [
            f"{body}{_ANYTHING if magics.sees_every_name(body) else 'print()'}{_END}{shown}\n"
            for body, shown in zip(self._bodies, self._shown, strict=True)
        ]
        self.text = "".join(self._chunks)
        self._starts = list(accumulate((len(split_lines(chunk)) for chunk in self._chunks), initial=1))

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The cells of a `text`, also of an edited one."""
        return cls([_source(body) for body, _ in _parts(text)])

    def locate(self, line: int) -> tuple[int, int]:
        """The cell, counted from 0, and the line in it, counted from 1. A boundary counts as its cell's last line."""
        cell = max(0, min(bisect_right(self._starts, line), len(self.sources)) - 1)
        return cell, max(1, min(line, self._starts[cell + 1] - 2) - self._starts[cell] + 1)

    def line_of(self, cell: int, line: int) -> int:
        """The inverse of `locate`."""
        return self._starts[cell] + line - 1

    def split(self, new_text: str) -> list[str]:
        """The cells' sources after an edit of `text`."""
        parts = _parts(new_text)
        if [end.partition(_END)[0] for _, end in parts] != [end.partition(_END)[0] for _, end in _parts(self.text)]:
            raise SourceError("The change touches the boundary between two cells. Keep each edit inside a cell.")
        sources = [
            source if body == old else _source(body)
            for source, old, (body, _) in zip(self.sources, self._bodies, parts, strict=True)
        ]
        new = Cells(sources)
        for cell, (body, _) in enumerate(parts):
            if not self.masks(cell) == new.masks(cell) == _masks(body):
                raise SourceError(f"The change touches a magic in cell {cell + 1}. Leave magics as they are.")
            if self._shown[cell] != new._shown[cell]:
                raise SourceError(f"The change alters what cell {cell + 1} displays.")
        return sources

    def masks(self, cell: int) -> list[str]:
        return _masks(self._bodies[cell])

    def is_python(self, cell: int) -> bool:
        """False for a cell that is masked as a whole."""
        return len(self.masks(cell)) < len(split_lines(self._bodies[cell]))

    def is_artefact(self, finding: Finding) -> bool:
        """Whether ruff's finding is in a magic, or is only there because ruff does not read magics."""
        name = finding.flagged.partition(".")[0]
        is_masked = magics.hidden(self._source.line(finding.line)) is not None
        return is_masked or (finding.is_about_a_name and name in self._mentioned)

    def changed_displays(self, text: str) -> list[Finding]:
        """A finding for each cell of `text`, which these cells came from, that displays other than it did."""
        message = "the cell would display another value. End the statement that would come last with `;`"
        return [
            Finding(line, 0, line, 0, CELL_OUTPUT, message, "")
            for cell, (_, boundary) in enumerate(_parts(text))
            if not boundary.endswith(self._shown[cell])
            for line in [max(self._starts[cell], self._starts[cell + 1] - 2)]
        ]

    def in_cell(self, finding: Finding) -> tuple[int, Finding]:
        """The finding's cell, and the finding in that cell's numbering."""
        cell, line = self.locate(finding.line)
        return cell, dataclasses.replace(finding, line=line, end_line=line + finding.end_line - finding.line)

    def described(self, note: str) -> str:
        """A guard's note about `text`, with its lines given by cell."""

        def place(match: re.Match[str]) -> str:
            if not match["number"]:
                return match[0]
            cell, line = self.locate(int(match["number"]))
            if match["reader"] and self._source.line(int(match["number"])).startswith(_ANYTHING):
                return f"a magic such as `%run` in cell {cell + 1}"
            return f"{match['reader'] or ''}{match['word']} {line} of cell {cell + 1}"

        return re.sub(r"(?P<reader>`globals\(\)` on )?\b(?P<word>[Ll]ine) (?P<number>\d+)|`[^`]*`", place, note)

    @cached_property
    def _source(self) -> Source:
        return Source(self.text)

    @cached_property
    def _mentioned(self) -> set[str]:
        lines = filter(None, map(magics.hidden, self._source.lines))
        return {name.partition(".")[0] for line in lines for name in magics.mentions(line)}


def _parts(text: str) -> list[tuple[str, str]]:
    """Each cell's masked lines, with its boundary."""
    parts: list[tuple[str, str]] = []
    body: list[str] = []
    for line in split_lines(text):
        if _BOUNDARY.fullmatch(line):
            parts.append(("".join(body), line.rstrip()))
            body = []
        else:
            body.append(line)
    if body:
        raise SourceError("The change leaves code outside the cells. Keep each edit inside a cell.")
    return parts


def _source(body: str) -> str:
    return re.sub(r"(\r\n|\r|\n)\Z", "", magics.unmasked(body))


def _masks(body: str) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(body) if magics.MARK in line]


def _displayed(body: str) -> str:
    """Whether IPython shows a value under the cell. No rewrite puts one value in another's place, except for `...`."""
    tree = magics.parsed(body)
    match tree.body[-1] if tree and tree.body else None:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
            pass
        case ast.Expr(end_lineno=int(line), end_col_offset=int(column)) as last:
            if not Source(body).line(line).encode()[column:].lstrip().startswith(b";"):
                return "ellipsis" if getattr(last.value, "value", None) is ... else "value"
    return "silent"
