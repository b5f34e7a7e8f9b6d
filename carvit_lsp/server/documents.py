"""The editor's open buffers."""

import hashlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from ..finding import Finding
from ..snapshot import Snapshot
from ..source import Source
from .notes import Note
from .positions import Counting, Positions
from .uris import file_name, file_path


class Document:
    """`path` is None for an untitled buffer. `snapshot` is None unless it is of this text, under current settings."""

    def __init__(self, uri: str, text: str, version: int, counting: Counting) -> None:
        self.uri = uri
        self.path = file_path(uri)
        self.version = version
        self.positions = Positions(text, counting)
        self.snapshot: Snapshot | None = None
        self.notes: dict[Finding, Note] = {}
        self.on_change: list[Callable[[], None]] = []
        self._counting = counting

    @property
    def source(self) -> Source:
        return self.positions.source

    def update(self, text: str, version: int) -> None:
        self.version = version
        self.positions = Positions(text, self._counting)
        for listener in self.on_change:
            listener()


class Documents:
    def __init__(self) -> None:
        self._open: dict[str, Document] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._open.values()))

    def get(self, uri: str) -> Document | None:
        return self._open.get(_key(uri))

    def add(self, document: Document) -> None:
        self._open[_key(document.uri)] = document

    def remove(self, document: Document) -> None:
        del self._open[_key(document.uri)]

    def texts_under(self, root: Path) -> dict[Path, str]:
        """What the editor holds for a project's files, saved or not."""
        real = {document.path.resolve(): document.source.text for document in self if document.path}
        return {path: text for path, text in real.items() if path.is_relative_to(root.resolve())}


def finding_id(source: Source, finding: Finding) -> str:
    """Names a finding in one text, so that an action listed before an edit cannot land on other code after it."""
    return f"{finding.code}:{finding.line}:{finding.column}:{_digest(_text_digest(source.text) + finding.message)}"


def _key(uri: str) -> str:
    return file_name(uri) or uri


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


_text_digest = lru_cache(maxsize=1)(_digest)
