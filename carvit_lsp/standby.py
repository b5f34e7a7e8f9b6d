"""Ruff processes that are started ahead of time, and wait for their text. Starting is half of what a check costs.

`ruff server` is no faster, and does not give the same findings: it omits some fixes, and hides a broken configuration.
"""

import contextlib
import os
import subprocess
import tomllib
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread

import platformdirs

_MOST_WAITING = 3
_CONFIG_NAMES = (".ruff.toml", "ruff.toml", "pyproject.toml")

_waiting: dict[Hashable, "Standby"] = {}
_lock = Lock()


def prepare(key: Hashable, start: Callable[[], subprocess.Popen[bytes]], root: Path, path: Path) -> None:
    """Has a process wait for the text of `path`. It ends by itself when we do, because its input closes."""
    with _lock:
        if key not in _waiting:
            _waiting[key] = Standby(start, root, path)
        while len(_waiting) > _MOST_WAITING:
            _waiting.pop(next(iter(_waiting))).dismiss()


def take(key: Hashable) -> "Standby | None":
    with _lock:
        return _waiting.pop(key, None)


class Standby:
    """One `ruff check`, good for one text."""

    def __init__(self, start: Callable[[], subprocess.Popen[bytes]], root: Path, path: Path) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._texts: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes | None] = SimpleQueue()
        Thread(target=self._serve, args=(start, root, path), daemon=True).start()

    def answer(self, text: bytes, seconds: float) -> bytes | None:
        """Ruff's whole list of findings. None if it failed, or if its settings have changed since it started."""
        self._texts.put(text)
        try:
            return self._answers.get(timeout=seconds)
        except Empty:
            if self.process:
                self.process.kill()
            raise TimeoutError from None

    def dismiss(self) -> None:
        self._texts.put(None)

    def _serve(self, start: Callable[[], subprocess.Popen[bytes]], root: Path, path: Path) -> None:
        try:
            folders = dict.fromkeys([*path.parents, root, *root.parents, *_user_folders()])
            places = [str(folder / name) for folder in folders for name in _CONFIG_NAMES]
            packages = [folder / "__init__.py" for folder in path.parents]
            settings = list(_settings(places, packages))
            with contextlib.suppress(OSError), start() as self.process:  # A fresh run meets the error, and names it.
                if (text := self._texts.get()) is not None and list(_settings(places, packages)) == settings:
                    self._answers.put(_exchange(self.process, text))
                self.process.kill()
        finally:
            self._answers.put(None)


def _exchange(process: subprocess.Popen[bytes], text: bytes) -> bytes | None:
    """Does not wait for the process to end. Only the outermost list of its output closes at the start of a line."""
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError), process.stdin:  # Ruff need not read a file that is excluded.
        process.stdin.write(text)
    output = bytearray()
    while chunk := os.read(process.stdout.fileno(), 1 << 16):
        output += chunk
        if output[-4:].rstrip().endswith(b"\n]") or (len(output) < 5 and output.strip() == b"[]"):
            return bytes(output)
    return None


def _settings(places: list[str], packages: list[Path]) -> Iterator[object]:
    """All that ruff reads before its input: settings files, the files that they extend, and what is a package."""
    pending = list(places)
    for place in pending:
        if os.access(place, os.R_OK):
            with contextlib.suppress(OSError):
                yield place, (content := Path(place).read_bytes())
                if (base := _extended(place, content)) and base not in pending:
                    pending.append(base)
    yield [os.access(marker, os.F_OK) for marker in packages]


@lru_cache(maxsize=64)
def _extended(place: str, content: bytes) -> str | None:
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        base = (table["tool"]["ruff"] if Path(place).name == "pyproject.toml" else table)["extend"]
        return os.path.normpath(Path(place).parent / Path(os.path.expandvars(base)).expanduser())
    except (ValueError, KeyError, TypeError, RuntimeError):
        return None


def _user_folders() -> list[Path]:
    """Ruff follows XDG on macOS too."""
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or Path("~/.config").expanduser())
    return [xdg / "ruff", platformdirs.user_config_path("ruff", appauthor=False, roaming=True)]


def _disown() -> None:
    """A forked child must neither use its parent's processes nor hold their input open."""
    global _lock
    _lock = Lock()
    while _waiting:
        if (process := _waiting.popitem()[1].process) and process.stdin:
            process.stdin.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
