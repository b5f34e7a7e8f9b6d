"""The project's files. Each is scanned for its words at once, and parsed only when a question concerns it."""

import math
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..analysis.module import Module
from ..errors import CarvitError, SourceError
from ..files import MAX_FILE_BYTES, SourceFile
from .layout import PYTHON_SUFFIXES, Layout, Location
from .summary import INDEXED_SUFFIXES, PROSE_SUFFIXES, Summary, summarise

MAX_FILES = 50_000
STAR = "import:*"
"""The word that a file has if it may hold a star import."""

_SKIPPED_FOLDERS = re.compile(
    r"\.(git|hg|svn|tox|nox|eggs|cache|ipynb_checkpoints|\w+_cache)|__pycache__|__pypackages__|node_modules"
    r"|(site|dist)-packages|.*\.(egg|dist)-info"
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_DEFINED = re.compile(rb"(?:(?:def|class)[ \t]+|(?:\n|self\.)(?=\w+ *[=:]))([^\s(:=\[]+)")
_PYTHON_SHEBANG = re.compile(rb"#!.*(python|uv run)")
_RUN_MAGIC = re.compile(rb"%run(?: +-\w+)* +[\\\"']*(?:[\w.-]*/)*([\w-]+)")
_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")
_NO_FILE = Summary.without_code()


@dataclass
class _Entry:
    """`stamp` is the file's time and size, or its text if that comes from memory."""

    stamp: tuple[int, int] | str
    words: bytes
    summary: Summary | None = None
    memo: dict[str, object] = field(default_factory=dict)


class Index:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.lock = threading.RLock()
        self.deadline = math.inf
        """The `time.monotonic()` after which no more files are parsed."""
        self._overlay: dict[Path, str] = {}
        self._entries: dict[Path, _Entry] = {}
        self._having: dict[str, list[Path]] = {}
        self._borrower: _Entry | None = None
        self._links: list[Path] = []
        self._layout: Layout | None = None
        self._is_fresh = False

    def refresh(self, buffers: Mapping[Path, str] | None = None) -> None:
        """Has the next question look at the disk again, with `buffers` in place of those files."""
        with self.lock:
            self._overlay = {path.resolve(): text for path, text in (buffers or {}).items()}
            self._is_fresh = False

    def put(self, path: Path, text: str, module: Module | None = None) -> None:
        """Takes `text` for that file until the next refresh."""
        path = path.resolve()
        with self.lock:
            self._overlay[path] = text
            if path not in self._entries:
                self._layout = None
            if path not in self._entries or self._entries[path].stamp != text:
                old = self._entries.get(path, _Entry("", b""))
                self._entries[path] = new = _entry(path, text)
                for word in set(old.words.split()).symmetric_difference(new.words.split()):
                    self._having.pop(word.decode(errors="replace"), None)
            entry = self._entries[path]
            if module and not entry.summary:
                # Only the file in hand borrows its tree, so that a long run does not keep one for every file.
                if self._borrower:
                    self._borrower.summary = None
                entry.summary, self._borrower = Summary(lambda: module), entry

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
            needle = f" {word} ".encode()
            self._having[word] = [path for path, entry in self._entries.items() if needle in entry.words]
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
        return f" {word} ".encode() in self._entries[path].words

    def summary(self, path: Path) -> Summary:
        entry = self._entries[path]
        if entry.summary is None:
            if time.monotonic() > self.deadline:
                raise CarvitError("Reading the project took too long. Try again: what has been read is kept.")
            try:
                text = entry.stamp if isinstance(entry.stamp, str) else _read(path)
                entry.summary = summarise(path, text)
            except (SourceError, OSError):
                entry.summary = Summary.without_code(is_readable=False)
        return entry.summary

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
        stamps: dict[Path, tuple[int, int] | str] = {**dict(_walk(self.root)), **self._overlay}
        if stamps.keys() != self._entries.keys():
            self._layout = None
        self._entries = {
            path: entry if (entry := self._entries.get(path)) and entry.stamp == stamp else _entry(path, stamp)
            for path, stamp in sorted(stamps.items())
        }
        self._links = [path for path in stamps if path.suffix in PYTHON_SUFFIXES and path.is_symlink()]
        self._having.clear()
        self._is_fresh = True


def _walk(root: Path) -> Iterator[tuple[Path, tuple[int, int]]]:
    """Files that ruff or git ignore are included: they can import a module like any other."""
    if root.parent == root and not (root / "pyproject.toml").exists():
        raise CarvitError("The file is in no project folder, and Carvit does not search a whole disk.")
    count = 0
    for folder, folders, names in os.walk(root):
        if folder != str(root) and not _ENVIRONMENT_MARKS.isdisjoint(folders + names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _SKIPPED_FOLDERS.fullmatch(name)]
        for path in (Path(folder, name) for name in names if name.endswith(INDEXED_SUFFIXES) or "." not in name):
            if (count := count + 1) > MAX_FILES:
                raise CarvitError(
                    f"{root} holds more than {MAX_FILES:,} files. Put a pyproject.toml at the project's real root."
                )
            if path.is_file():
                status = path.stat()
                if status.st_size <= MAX_FILE_BYTES or path.suffix in (*PYTHON_SUFFIXES, ".ipynb"):
                    yield path, (status.st_mtime_ns, status.st_size)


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
            return _Entry(stamp, _words(data), Summary.without_code(is_readable=False))
    return _Entry(stamp, _words(data))


def _read(path: Path) -> str:
    if path.suffix in PYTHON_SUFFIXES:
        return SourceFile.read(path).text
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _words(data: bytes) -> bytes:
    words = set(data.translate(_SEPARATORS).split()) | {b"def:" + name for name in _DEFINED.findall(b"\n" + data)}
    words.update(b"run:" + name for name in _RUN_MAGIC.findall(data))
    if _STAR_IMPORT.search(data):
        words.add(STAR.encode())
    return b" " + b" ".join(words) + b" "
