"""Which files belong to a project, and the text of each that can name Python code."""

import contextlib
import errno
import os
import pickletools
import re
import stat
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import CarvitError
from ..system.files import MAX_FILE_BYTES
from ..system.git import ignored_below, repository_of
from .layout import PYTHON_SUFFIXES

MAX_FILES = 50_000
CODE_SUFFIXES = (*PYTHON_SUFFIXES, ".ipynb", ".pyx")
PROSE_SUFFIXES = (".rst", ".md", ".txt")
CONFIG_SUFFIXES = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".conf", ".json")

Stamp = tuple[int, int, int]
"""A file's times and size. Programs can set the first time back, but not the second."""

_ALWAYS_READ = (*CODE_SUFFIXES, *PROSE_SUFFIXES, *CONFIG_SUFFIXES)
_NEVER_READ = tuple(
    ".png .jpg .jpeg .gif .webp .ico .svg .pdf .mp3 .mp4 .wav .ttf .otf .woff .woff2 .zip .gz .bz2 .xz .whl .so "
    ".pyd .dll .pyc .mo .po .npy .parquet .csv .tsv .css .map .lock .log .tmp .swp .orig .rej .bak ~".split()
)
_SKIPPED_FOLDERS = re.compile(
    r"\.(git|hg|svn|tox|nox|eggs|cache|ipynb_checkpoints|\w+_cache)|__pycache__|__pypackages__|node_modules"
    r"|(site|dist)-packages|.*\.(egg|dist)-info"
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


@dataclass
class Scan:
    stamps: dict[str, Stamp] = field(default_factory=dict)
    targets: dict[str, Path] = field(default_factory=dict)
    """Of the files that are links."""
    unreadable: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    """The files and unreadable folders that count only if git does not ignore them."""
    ignored: tuple[str, ...] = ()


def outermost(root: Path) -> Path:
    """The repository or workspace that a project is part of. A home folder under git is neither."""
    top = root
    for folder in (root, *root.parents):
        if folder != root and folder in (Path.home(), folder.parent):
            break
        if (folder / ".git").exists():
            return top if folder == root or f"{root}{os.sep}".startswith(ignored_below(folder)) else folder
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            members = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["tool"]["uv"]["workspace"][
                "members"
            ]
            top = folder if members else top
    return top


def scan(top: Path, earlier: Scan) -> Scan:
    """Code that ruff or git ignore can import a module like any other, so it counts."""
    if top.parent == top and not (top / "pyproject.toml").exists():
        raise CarvitError("The file is in no project folder, and Carvit does not search a whole disk.")
    found, paths, closed = Scan(), list[str](), list[OSError]()
    for folder, folders, names in os.walk(top, onerror=closed.append):
        if folder != str(top) and not _ENVIRONMENT_MARKS.isdisjoint(folders + names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _SKIPPED_FOLDERS.fullmatch(name)]
        for name in (name for name in names if not name.endswith(_NEVER_READ)):
            (paths if name.endswith(_ALWAYS_READ) or "." not in name else found.others).append(folder + os.sep + name)
        _check_count(top, len(paths))
    found.others += [f"{error.filename}{os.sep}" for error in closed if isinstance(error, PermissionError)]
    is_known = found.others == earlier.others or not (top / ".git").exists()
    found.ignored = earlier.ignored if is_known else ignored_below(top)
    paths += (path for path in found.others if not path.startswith(found.ignored))
    _check_count(top, len(paths))
    for path in paths:
        _add(found, path)
    return found


def closed_folders(top: Path) -> list[Path]:
    """Those that cannot be listed, less what git ignores. Ruff passes over them without naming them."""
    closed: list[OSError] = []
    for _, folders, names in os.walk(top, onerror=closed.append):
        is_installed = not _ENVIRONMENT_MARKS.isdisjoint(folders + names)
        folders[:] = [name for name in folders if not (is_installed or _SKIPPED_FOLDERS.fullmatch(name))]
    found = sorted(Path(error.filename) for error in closed if isinstance(error, PermissionError))
    ignored = ignored_below(repository_of(top) or top) if found else ()
    return [folder for folder in found if not f"{folder}{os.sep}".startswith(ignored)]


def as_text(path: Path, data: bytes) -> bytes:
    """A pickle stands for the dotted names that it loads, and any other binary file for nothing."""
    if (
        path.suffix not in CODE_SUFFIXES
        and re.match(rb"\x80[\x02-\x05]|[c(\]}]", data)
        and (names := _pickled_names(data))
    ):
        return "\n".join(names).encode(errors="replace")
    return b"" if b"\0" in data and path.suffix not in CODE_SUFFIXES else data


def stamp_at(path: Path) -> Stamp | None:
    try:
        return _stamp_of(path.stat())
    except OSError:
        return None


def _stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _add(found: Scan, path: str) -> None:
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            status = Path(path).stat()
            found.targets[path] = Path(path).resolve()
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            found.unreadable.append(path)
        return
    if path.endswith(os.sep):
        found.unreadable.append(path)
    elif stat.S_ISREG(status.st_mode) and (path.endswith(CODE_SUFFIXES) or status.st_size <= MAX_FILE_BYTES):
        found.stamps[path] = _stamp_of(status)


def _check_count(top: Path, count: int) -> None:
    if count > MAX_FILES:
        raise CarvitError(
            f"{top} holds more than {MAX_FILES:,} files. Put a pyproject.toml at the project's real root."
        )


def _pickled_names(data: bytes) -> list[str]:
    """The instructions are only listed, never carried out."""
    names, pushed, memo = [], list[object]([None, None]), dict[object, object]()
    try:
        for operation, argument, _ in pickletools.genops(data):
            if operation.name in ("GLOBAL", "STACK_GLOBAL"):
                names.append(str(argument or f"{pushed[-2]} {pushed[-1]}").replace(" ", "."))
            if operation.name == "MEMOIZE" or operation.name.endswith("PUT"):
                memo[len(memo) if argument is None else argument] = pushed[-1]
            elif operation.name != "FRAME":
                pushed = [pushed[-1], memo.get(argument) if operation.name.endswith("GET") else argument]
    except ValueError:
        return names if data[:1] == b"\x80" else []
    return names
