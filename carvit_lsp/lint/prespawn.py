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
from threading import Event, Lock, Thread

import platformdirs

_MOST_WAITING = 3
CONFIG_NAMES = (".ruff.toml", "ruff.toml", "pyproject.toml")

_waiting: dict[Hashable, "Prespawned"] = {}
_lock = Lock()


def prepare(key: Hashable, start: Callable[[], subprocess.Popen[bytes]], root: Path, path: Path) -> None:
    """Has a process wait for the text of `path`. It ends by itself when we do, because its input closes."""
    with _lock:
        if key not in _waiting:
            _waiting[key] = Prespawned(start, root, path)
        while len(_waiting) > _MOST_WAITING:
            _waiting.pop(next(iter(_waiting))).dismiss()


def take(key: Hashable) -> "Prespawned | None":
    with _lock:
        return _waiting.pop(key, None)


class Prespawned:
    """One `ruff check`, good for one text. A thread starts it, and ends it once it is done with or overdue."""

    def __init__(self, start: Callable[[], subprocess.Popen[bytes]], root: Path, path: Path) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._is_current: Callable[[], bool] = lambda: False
        self._is_overdue = False
        self._started = Event()
        self._allowances: SimpleQueue[float] = SimpleQueue()
        Thread(target=self._keep, args=(start, root, path), daemon=True).start()

    def answer(self, text: bytes, seconds: float, meanwhile: Callable[[], object]) -> bytes | None:
        """Ruff's whole list of findings. None if it failed, or if its settings have changed since it started."""
        self._started.wait()
        if not (self.process and self.process.stdin and self.process.stdout):
            return None
        self._allowances.put(seconds)
        try:
            # Ruff need not read a file that is excluded.
            with contextlib.suppress(OSError), self.process.stdin as pipe:
                pipe.write(text)
            meanwhile()
            output = _one_list(self.process.stdout.fileno()) if self._is_current() else None
        finally:
            self.process.stdout.close()
            self._allowances.put(0)
        if self._is_overdue:
            raise TimeoutError
        return output

    def dismiss(self) -> None:
        self._allowances.put(0)

    def _keep(self, start: Callable[[], subprocess.Popen[bytes]], root: Path, path: Path) -> None:
        try:
            folders = dict.fromkeys([*path.parents, root, *root.parents, *_user_folders()])
            places = [str(folder / name) for folder in folders for name in CONFIG_NAMES]
            packages = [folder / "__init__.py" for folder in path.parents]
            settings = list(_settings(places, packages))
            self._is_current = lambda: list(_settings(places, packages)) == settings
            self.process = process = start()
        except OSError:
            return  # A fresh run meets the same error, and names it.
        finally:
            self._started.set()
        if seconds := self._allowances.get():
            try:
                self._allowances.get(timeout=seconds)
            except Empty:
                self._is_overdue = True
            process.kill()
            process.wait()
        else:
            with process:
                process.kill()


def _one_list(descriptor: int) -> bytes | None:
    """Does not wait for the process to end. Only the outermost list of its output closes at the start of a line."""
    output = bytearray()
    while chunk := os.read(descriptor, 1 << 16):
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
