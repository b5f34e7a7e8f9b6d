"""Any text file, as the tools read and change it. An edit keeps every byte that it does not name."""

import codecs
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from ..analysis.comments import coding
from ..core.errors import CarvitError, SourceError
from ..core.source import BOM, Source, line_ending
from ..edits.changes import is_python
from ..refactorings.indentation import compiles
from ..system.files import SourceFile
from .near_misses import advice, reindented

MAX_READ_BYTES = 32_000_000
MAX_LINE_CHARACTERS = 2000

_NEWLINE = re.compile(r"\r\n|\r(?!\n)|(?<!\r)\n")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class TextFile:
    """`data` is None if there is no file yet. Bytes that are not of the encoding stay in `text` as surrogates."""

    path: Path
    data: bytes | None = None
    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def read(cls, path: Path, limit: int = MAX_READ_BYTES) -> Self:
        if not path.is_file():
            what = "A folder, not a file." if path.is_dir() else "Not a regular file."
            raise SourceError(what if path.exists() else "No such file.")
        if path.stat().st_size > limit:
            raise SourceError(f"Larger than this tool's limit of {limit // 1_000_000} MB. Use a command instead.")
        return cls.decode(path, path.read_bytes())

    @classmethod
    def decode(cls, path: Path, data: bytes) -> Self:
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        encoding = _MARKS.get(mark) or _declared(path, data[:1000].decode("latin-1"))
        try:
            text = data[len(mark) :].decode(encoding, "surrogateescape")
        except UnicodeError:
            text = "\0"
        if "\0" in text[:8000]:
            raise SourceError(f"A binary file of {len(data):,} bytes, which the tools do not read or change.")
        return cls(path, data, text, encoding, mark)

    def encoded(self, text: str) -> bytes:
        """The bytes that the file would have with this text, under the text's own coding line."""
        encoding = self.encoding if self.mark else _declared(self.path, text)
        try:
            if self.data is not None and self.mark + self.text.encode(self.encoding, "surrogateescape") != self.data:
                raise SourceError(f"Not written: {self.encoding} would respell other bytes. Save the file as UTF-8.")
            return self.mark + text.encode(encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise SourceError(
                f"Not written: {error.object[error.start]!a} does not fit the file's encoding, {encoding}. "
                "Write it as an escape, or change the coding line."
            ) from error

    def rewritten(self, content: str) -> str:
        """A whole new text, with the line endings that the file has."""
        if self.data is None or not _NEWLINE.search(self.text):
            return content.removeprefix(BOM) if self.mark else content
        return _NEWLINE.sub(Source(self.text).newline, content.removeprefix(BOM))

    def edited(self, old: str, new: str, everywhere: bool) -> str:
        """As `replaced`. Where that fails or breaks Python code, the edit's indentation is fitted to its place."""
        if everywhere or not is_python(self.path, self.data or b""):
            return self.replaced(old, new, everywhere)
        if _NEWLINE.sub("\n", old) in _NEWLINE.sub("\n", self.text) and compiles(
            text := self.replaced(old, new, everywhere)
        ):
            return text
        return reindented(Source(self.text), old, new) or self.replaced(old, new, everywhere)

    def replaced(self, old: str, new: str, everywhere: bool) -> str:
        """A line ending in `old` matches any. Those of `new` become what the file has at that place."""
        if not old:
            raise CarvitError("`old_string` is empty. Give the text to replace, or use write_file.")
        pattern = f"(?:{_NEWLINE.pattern})".join(map(re.escape, _NEWLINE.split(old)))
        source = Source(self.text)
        starts = [found.start() for found in islice(re.finditer(f"(?={pattern})", self.text), 1000)]
        if not starts:
            raise CarvitError(f"`old_string` was not found. {advice(source, old)}")
        if len(starts) > 1 and not everywhere:
            lines = ", ".join(str(source.position(start)[0]) for start in starts[:8])
            raise CarvitError(
                f"`old_string` is not unique: it occurs {len(starts)}{' or more' * (len(starts) == 1000)} times "
                f"(lines {lines}). Add lines around it, or pass replace_all=true."
            )

        def spelled(found: re.Match[str]) -> str:
            ending = line_ending(source.lines[source.position(found.start())[0] - 1]) or source.newline
            return _NEWLINE.sub(ending, new)

        return re.sub(pattern, spelled, self.text)


def cut_line(line: str) -> str:
    extra = len(line) - MAX_LINE_CHARACTERS
    return line if extra <= 0 else f"{line[:MAX_LINE_CHARACTERS]} [truncated: {extra:,} more characters]"


def shortened(text: str, limit: int, advice: str = "") -> str:
    """The start and the end of a long text."""
    if len(text) <= limit:
        return text
    return (
        f"{text[: limit // 2]}\n[truncated: {len(text) - limit:,} characters left out{advice}]\n{text[-(limit // 2) :]}"
    )


def _declared(path: Path, start: str) -> str:
    """The encoding that Python would read the file in."""
    name = coding(Source(start[:1000])) if is_python(path, start[:200].encode(errors="replace")) else None
    try:
        return SourceFile.decode(path, f"# coding: {name}\n".encode()).encoding if name else "utf-8"
    except SourceError:
        return "utf-8"
