"""The project's files. Each is scanned for its words at once, and parsed only when a question concerns it."""

import dataclasses
import hashlib
import math
import os
import re
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from ..core.errors import CarvitError, SourceError
from ..system.files import SourceFile
from .layout import PYTHON_SUFFIXES, Layout, Location
from .scanning import CODE_SUFFIXES, Scan, Stamp, as_text, outermost, scan
from .summary import Summary, summarise

SECONDS_PER_QUESTION = 120
STAR = "import:*"
"""The word that a file has if it may hold a star import."""

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
# Apart, because a pattern that starts with a literal is searched for several times faster.
_DEFINED = [
    re.compile(start + rb"([^\s(:=\[]+)")
    for start in (rb"def[ \t]+", rb"class[ \t]+", rb"\n(?=\w+ *[=:])", rb"self\.(?=\w+ *[=:])")
]
_RUN_MAGIC = re.compile(rb"%run(?: +-\w+)* +[\\\"']*(?:[\w.-]*/)*([\w-]+)")
_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")
_NO_FILE = Summary.without_code()
_UNREADABLE = "cannot:read"
_TAKING = "."
_WORK_PER_LOOK = 10
"""A run spends at most a tenth of its time on watching the disk."""

T = TypeVar("T")
Results = dict[Hashable, tuple[object, dict[Path | str, object]]]
"""By key, a result and what it rests on: the digest of each file, and the files that hold each word."""


@dataclass
class _Entry:
    """`stamp` is the file's time and size, or its text if that comes from memory. `marks` are words with a colon."""

    stamp: Stamp | str
    digest: bytes
    words: bytes
    marks: bytes
    summary: Summary | None = None
    memo: dict[str, object] = field(default_factory=dict)

    @property
    def terms(self) -> set[bytes]:
        return {*self.words.split(), *self.marks.split()}


class Index:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.lock = threading.RLock()
        self._deadline = math.inf
        self._overlay: dict[Path, str] = {}
        self._entries: dict[Path, _Entry] = {}
        self._having: dict[str, list[Path]] = {}
        self._buffers: set[Path] = set()
        self._disk = Scan()
        self._next_look = 0.0
        self._results: Results = {}
        self._bases: list[dict[Path | str, object]] = []
        self._layout: Layout | None = None
        self._is_fresh = False

    def refresh(self, buffers: Mapping[Path, str] | None = None) -> None:
        """Has the next question look at the disk again, with `buffers` in place of those files."""
        with self.lock:
            self._overlay = {path.resolve(): text for path, text in (buffers or {}).items()}
            self._buffers, self._is_fresh = set(self._overlay), False

    def changed_on_disk(self, *, at_once: bool = False) -> list[Path]:
        """Takes in what others have saved since the last look, and lists it. Unsaved buffers stay as they are."""
        with self.lock:
            if not self._is_fresh or not (at_once or time.monotonic() >= self._next_look):
                return []
            digests, self._is_fresh = {path: entry.digest for path, entry in self._entries.items()}, False
            self._scan()
            paths = digests.keys() | self._entries.keys()
            return sorted(path for path in paths if digests.get(path) != self._state_of(path))

    def remembered(self, key: Hashable, work_out: Callable[[], T], store: Results | None = None) -> T:
        """Kept until something that `work_out` asked of the index changes. Only plain data may go in the own store."""
        self._scan()
        store = self._results if store is None else store
        if key not in store or any(self._state_of(what) != was for what, was in store[key][1].items()):
            self._bases.append({})
            try:
                store[key] = work_out(), self._bases[-1]
            finally:
                self._bases.pop()
        result, basis = store[key]
        for outer in self._bases[-1:]:
            outer.update(basis)
        return cast(T, result)

    def put(self, path: Path, text: str, summary: Summary | None = None) -> None:
        """Takes `text` for that file until the next refresh. Whoever has its summary already may hand that in."""
        with self.lock:
            path = path if path in self._overlay else path.resolve()
            self._overlay[path] = text
            if path not in self._entries:
                self._layout, self._results = None, {}
            self._update(path, text)
            self._entries[path].summary = self._entries[path].summary or summary

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Holds the lock for one question. Past its time, no more files are parsed."""
        with self.lock:
            earlier, self._deadline = self._deadline, min(self._deadline, time.monotonic() + SECONDS_PER_QUESTION)
            try:
                yield
            finally:
                self._deadline = earlier

    @contextmanager
    def showing(self, path: Path, code: str) -> Iterator[None]:
        """Takes Python code for that file, even for a notebook, and then what it had before."""
        with self.lock:
            self._scan()
            if path not in self._entries or (path not in self._overlay and path.suffix != ".ipynb"):
                self.put(path, code)  # Most likely the same text, which later questions need not take in again.
            earlier = self._entries[path]
            if earlier.stamp != code:
                self._replace(path, _entry(path, code))
            self._entries[path].summary = self._entries[path].summary or Summary(code)
            try:
                yield
            finally:
                if self._entries[path] is not earlier:
                    self._replace(path, earlier)

    def __getstate__(self) -> dict[str, object]:
        """A copy for another process, which sees the files as this index does."""
        self._scan()
        entries = {path: dataclasses.replace(entry, memo={}) for path, entry in self._entries.items()}
        return {**vars(self), "lock": None, "_entries": entries, "_layout": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, lock=threading.RLock())

    @cached_property
    def _top(self) -> Path:
        return outermost(self.root)

    @property
    def unreadable(self) -> list[Path]:
        """Files of code, and folders, that are there and cannot be opened."""
        return [*self.mentioning(_UNREADABLE), *map(Path, self._disk.unreadable)]

    @property
    def layout(self) -> Layout:
        self._scan()
        if self._layout is None:
            self._layout = Layout(self.root, self._entries, self._top)
            for entry in self._entries.values():
                entry.memo.clear()
        return self._layout

    def mentioning(self, *words: str) -> list[Path]:
        """The files that hold any of the words."""
        self._scan()
        for word in set(words) - self._having.keys():
            needle, entries = f" {word} ".encode(), self._entries.items()
            if ":" in word:
                self._having[word] = [path for path, entry in entries if needle in entry.marks]
            else:
                self._having[word] = [path for path, entry in entries if needle in entry.words]
        for basis in self._bases[-1:]:
            basis.update({word: self._having[word] for word in words})
        if len(words) == 1:
            return list(self._having[words[0]])
        return list(dict.fromkeys(path for word in words for path in self._having[word]))

    def running(self, path: Path) -> list[Path]:
        """The notebooks that take in all of a file's names with `%run`."""
        return self.mentioning(f"run:{path.stem}")

    def names_of(self, path: Path) -> list[Path]:
        """The file, and the links to it: one module under several names."""
        self._scan()
        links = (link for link in self._disk.links if link.endswith(PYTHON_SUFFIXES))
        return [path, *(link for link in map(Path, links) if link.resolve() == path)]

    def defining(self, name: str) -> list[Path]:
        return self.mentioning(f"def:{name}")

    def taking(self, name: str) -> list[Path]:
        """The Python files that may get a name from elsewhere: by an import, or as an attribute."""
        bases, self._bases = self._bases, []
        try:
            found = [path for path in self.mentioning(name) if self.summary(path).takes(name)]
        finally:
            self._bases = bases
        for basis in bases[-1:]:
            basis[f"{_TAKING}{name}"] = found
        return found

    def users(self, name: str) -> list[Path]:
        """The Python files that can call a function of that name."""
        return list(dict.fromkeys([*filter(self.is_python, self.defining(name)), *self.taking(name)]))

    def is_python(self, path: Path) -> bool:
        return path.suffix in PYTHON_SUFFIXES or self.summary(path).is_python

    def mentions(self, path: Path, word: str) -> bool:
        entry = self._consulted(path)
        return f" {word} ".encode() in (entry.marks if ":" in word else entry.words)

    def summary(self, path: Path) -> Summary:
        entry = self._consulted(path)
        if entry.summary is None:
            if time.monotonic() > self._deadline:
                raise CarvitError("Reading the project took too long. Try again: what has been read is kept.")
            entry.summary = _summarised((path, entry.stamp))
        return entry.summary

    def summarise_all(self, spread: Callable[[Callable[[Any], Summary], list[Any]], Iterable[Summary | None]]) -> None:
        """Reads every Python file now. `spread` is a `map`, which may give None for what it fails at."""
        with self.lock:
            self._scan()
            unread = {p: e for p, e in self._entries.items() if not e.summary and p.suffix in PYTHON_SUFFIXES}
            summaries = spread(_summarised, [(path, entry.stamp) for path, entry in unread.items()])
            for entry, summary in zip(unread.values(), summaries, strict=True):
                entry.summary = summary

    def memo(self, path: Path) -> dict[str, object]:
        """A place for results that hold until this file changes, or files come or go."""
        return self._entries[path].memo

    def file_at(self, location: Location) -> Path | None:
        return next(iter(self.layout.files.get(location, ())), None)

    def summary_at(self, location: Location) -> Summary:
        path = self.file_at(location)
        return self.summary(path) if path else _NO_FILE

    def name(self, path: Path) -> str:
        return (Path(os.path.relpath(path, self.root)) if path.is_relative_to(self._top) else path).as_posix()

    def _consulted(self, path: Path) -> _Entry:
        for basis in self._bases[-1:]:
            basis[path] = self._entries[path].digest
        return self._entries[path]

    def _state_of(self, what: Path | str) -> object:
        if isinstance(what, str) and what.startswith(_TAKING):
            return self.taking(what.removeprefix(_TAKING))
        if isinstance(what, str):
            return self._having.get(what) or self.mentioning(what)
        return self._entries[what].digest if what in self._entries else None

    def _scan(self) -> None:
        if self._is_fresh:
            return
        start, earlier, known = time.monotonic(), self._disk, {str(path): path for path in self._entries}
        self._disk = scan(self._top, earlier)
        self._next_look = (now := time.monotonic()) + (now - start) * _WORK_PER_LOOK
        stamps: dict[Path, Stamp | str] = {known.get(name) or Path(name): s for name, s in self._disk.stamps.items()}
        for path in self._overlay.keys() - self._buffers:  # What was saved since it was put is newer.
            if earlier.stamps.get(str(path), stamps.get(path)) != stamps.get(path):
                del self._overlay[path]
        stamps |= self._overlay
        if stamps.keys() != self._entries.keys():
            self._layout, self._results = None, {}
            self._having.clear()
            ordered = sorted(stamps, key=lambda path: path.parts)
            self._entries = {path: self._entries.get(path) or _entry(path, stamps[path]) for path in ordered}
        for path, stamp in stamps.items():
            self._update(path, stamp)
        self._is_fresh = True

    def _update(self, path: Path, stamp: Stamp | str) -> None:
        old = self._entries.get(path)
        if old is None or old.stamp != stamp:
            new = _entry(path, stamp)
            if old and old.summary and old.digest == new.digest and path.suffix in PYTHON_SUFFIXES:
                new.summary, new.memo = old.summary, old.memo
            self._replace(path, new)

    def _replace(self, path: Path, new: _Entry) -> None:
        old, self._entries[path] = self._entries.get(path), new
        for word in new.terms ^ (old.terms if old else set()) if self._having else ():
            self._having.pop(word.decode(errors="replace"), None)


def _entry(path: Path, stamp: Stamp | str) -> _Entry:
    summary, marks = None, b""
    try:
        data = stamp.encode(errors="replace") if isinstance(stamp, str) else as_text(path, path.read_bytes())
    except OSError as error:
        is_hidden_code = isinstance(error, PermissionError) and path.suffix in CODE_SUFFIXES
        data, marks = b"", f"{_UNREADABLE} ".encode() * is_hidden_code
    if path.suffix == ".ipynb":
        data = data.replace(b"\\n", b" ")
    elif path.suffix in PYTHON_SUFFIXES and not data.isascii() and not isinstance(stamp, str):
        try:
            data = SourceFile.read(path).text.encode()
        except SourceError:
            summary = Summary.without_code(is_readable=False)
    return _Entry(stamp, hashlib.sha256(data).digest(), _words(data), _marks(data) + marks, summary)


def _summarised(file: tuple[Path, Stamp | str]) -> Summary:
    path, stamp = file
    try:
        return summarise(path, stamp if isinstance(stamp, str) else _read(path))
    except (SourceError, OSError):
        return Summary.without_code(is_readable=False)


def _read(path: Path) -> str:
    if path.suffix in PYTHON_SUFFIXES:
        return SourceFile.read(path).text
    return as_text(path, path.read_bytes()).decode("utf-8-sig", errors="replace")


def _words(data: bytes) -> bytes:
    return b" %b " % b" ".join(set(data.translate(_SEPARATORS).split()))


def _marks(data: bytes) -> bytes:
    marks = {b"def:" + name for pattern in _DEFINED for name in pattern.findall(b"\n" + data)}
    marks.update(b"run:" + name for name in _RUN_MAGIC.findall(data))
    if _STAR_IMPORT.search(data):
        marks.add(STAR.encode())
    return b" %b " % b" ".join(marks)
