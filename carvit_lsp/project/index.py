"""The project's files. Each is scanned for its words at once, and parsed only when a question concerns it."""

import dataclasses
import errno
import math
import os
import re
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.errors import CarvitError, SourceError
from ..system.files import MAX_FILE_BYTES, SourceFile
from .layout import PYTHON_SUFFIXES, Layout, Location
from .summary import INDEXED_SUFFIXES, PROSE_SUFFIXES, Summary, summarise

MAX_FILES = 50_000
SECONDS_PER_QUESTION = 120
STAR = "import:*"
"""The word that a file has if it may hold a star import."""

_SKIPPED_FOLDERS = re.compile(
    r"\.(git|hg|svn|tox|nox|eggs|cache|ipynb_checkpoints|\w+_cache)|__pycache__|__pypackages__|node_modules"
    r"|(site|dist)-packages|.*\.(egg|dist)-info"
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
# Apart, because a pattern that starts with a literal is searched for several times faster.
_DEFINED = [
    re.compile(start + rb"([^\s(:=\[]+)")
    for start in (rb"def[ \t]+", rb"class[ \t]+", rb"\n(?=\w+ *[=:])", rb"self\.(?=\w+ *[=:])")
]
_PYTHON_SHEBANG = re.compile(rb"#!.*(python|uv run)")
_RUN_MAGIC = re.compile(rb"%run(?: +-\w+)* +[\\\"']*(?:[\w.-]*/)*([\w-]+)")
_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")
_NO_FILE = Summary.without_code()


@dataclass
class _Entry:
    """`stamp` is the file's time and size, or its text if that comes from memory. `marks` are words with a colon."""

    stamp: tuple[int, int] | str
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
        self._links: list[Path] = []
        self._layout: Layout | None = None
        self._is_fresh = False

    def refresh(self, buffers: Mapping[Path, str] | None = None) -> None:
        """Has the next question look at the disk again, with `buffers` in place of those files."""
        with self.lock:
            self._overlay = {path.resolve(): text for path, text in (buffers or {}).items()}
            self._is_fresh = False

    def put(self, path: Path, text: str, summary: Summary | None = None) -> None:
        """Takes `text` for that file until the next refresh. Whoever has its summary already may hand that in."""
        with self.lock:
            path = path if path in self._overlay else path.resolve()
            self._overlay[path] = text
            if path not in self._entries:
                self._layout = None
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

    @property
    def layout(self) -> Layout:
        self._scan()
        if self._layout is None:
            self._layout = Layout(self.root, self._entries)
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
        if len(words) == 1:
            return list(self._having[words[0]])
        return list(dict.fromkeys(path for word in words for path in self._having[word]))

    def running(self, path: Path) -> list[Path]:
        """The notebooks that take in all of a file's names with `%run`."""
        return self.mentioning(f"run:{path.stem}")

    def names_of(self, path: Path) -> list[Path]:
        """The file, and the links to it: one module under several names."""
        self._scan()
        return [path, *(link for link in self._links if link.resolve() == path)]

    def defining(self, name: str) -> list[Path]:
        return self.mentioning(f"def:{name}")

    def mentions(self, path: Path, word: str) -> bool:
        entry = self._entries[path]
        return f" {word} ".encode() in (entry.marks if ":" in word else entry.words)

    def summary(self, path: Path) -> Summary:
        entry = self._entries[path]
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
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def _scan(self) -> None:
        if self._is_fresh:
            return
        known = {str(path): path for path in self._entries}
        found = [(known.get(name) or Path(name), stamp, is_link) for name, stamp, is_link in _walk(self.root)]
        stamps: dict[Path, tuple[int, int] | str] = {**{path: stamp for path, stamp, _ in found}, **self._overlay}
        if self._layout is None or stamps.keys() != self._entries.keys():
            self._layout = None
            self._having.clear()
            ordered = sorted(stamps, key=lambda path: path.parts)
            self._entries = {path: self._entries.get(path) or _entry(path, stamps[path]) for path in ordered}
        for path, stamp in stamps.items():
            self._update(path, stamp)
        self._links = [path for path, _, is_link in found if is_link and path.suffix in PYTHON_SUFFIXES]
        self._is_fresh = True

    def _update(self, path: Path, stamp: tuple[int, int] | str) -> None:
        old = self._entries.get(path)
        if old is None or old.stamp != stamp:
            new = _entry(path, stamp)
            if old and old.summary and stamp and old.summary.code == stamp and path.suffix in PYTHON_SUFFIXES:
                new.summary, new.memo = old.summary, old.memo
            self._replace(path, new)

    def _replace(self, path: Path, new: _Entry) -> None:
        old, self._entries[path] = self._entries.get(path), new
        for word in new.terms ^ (old.terms if old else set()) if self._having else ():
            self._having.pop(word.decode(errors="replace"), None)


def _walk(root: Path) -> Iterator[tuple[str, tuple[int, int], bool]]:
    """Each file, its stamp, and whether it is a link. What ruff or git ignore can import a module like any other."""
    if root.parent == root and not (root / "pyproject.toml").exists():
        raise CarvitError("The file is in no project folder, and Carvit does not search a whole disk.")
    count = 0
    for folder, folders, names in os.walk(root):
        if folder != str(root) and not _ENVIRONMENT_MARKS.isdisjoint(folders + names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _SKIPPED_FOLDERS.fullmatch(name)]
        for path in (folder + os.sep + name for name in names if name.endswith(INDEXED_SUFFIXES) or "." not in name):
            if (count := count + 1) > MAX_FILES:
                raise CarvitError(
                    f"{root} holds more than {MAX_FILES:,} files. Put a pyproject.toml at the project's real root."
                )
            try:
                status = os.lstat(path)
                if is_link := stat.S_ISLNK(status.st_mode):
                    status = Path(path).stat()
            except OSError as error:
                if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                    continue
                raise
            is_code = path.endswith((*PYTHON_SUFFIXES, ".ipynb"))
            if stat.S_ISREG(status.st_mode) and (is_code or status.st_size <= MAX_FILE_BYTES):
                yield path, (status.st_mtime_ns, status.st_size), is_link


def _entry(path: Path, stamp: tuple[int, int] | str) -> _Entry:
    try:
        data = stamp.encode(errors="replace") if isinstance(stamp, str) else path.read_bytes()
    except OSError:
        data = b""
    is_other_program = not path.suffix and not isinstance(stamp, str) and not _PYTHON_SHEBANG.match(data)
    if is_other_program or (path.suffix in PROSE_SUFFIXES and b">>>" not in data):
        data = b""
    elif path.suffix == ".ipynb":
        data = data.replace(b"\\n", b" ")
    elif path.suffix in PYTHON_SUFFIXES and not data.isascii() and not isinstance(stamp, str):
        try:
            data = SourceFile.read(path).text.encode()
        except SourceError:
            return _Entry(stamp, _words(data), _marks(data), Summary.without_code(is_readable=False))
    return _Entry(stamp, _words(data), _marks(data))


def _summarised(file: tuple[Path, tuple[int, int] | str]) -> Summary:
    path, stamp = file
    try:
        return summarise(path, stamp if isinstance(stamp, str) else _read(path))
    except (SourceError, OSError):
        return Summary.without_code(is_readable=False)


def _read(path: Path) -> str:
    if path.suffix in PYTHON_SUFFIXES:
        return SourceFile.read(path).text
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _words(data: bytes) -> bytes:
    return b" %b " % b" ".join(set(data.translate(_SEPARATORS).split()))


def _marks(data: bytes) -> bytes:
    marks = {b"def:" + name for pattern in _DEFINED for name in pattern.findall(b"\n" + data)}
    marks.update(b"run:" + name for name in _RUN_MAGIC.findall(data))
    if _STAR_IMPORT.search(data):
        marks.add(STAR.encode())
    return b" %b " % b" ".join(marks)
