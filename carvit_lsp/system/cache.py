"""Bytes by key, in the user's cache folder. Whatever goes wrong here costs only time."""

import hashlib
import os
import shutil
import sys
import zlib
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

MOST_BYTES = 256_000_000

_SHELVES = 16
"""Each folder keeps to its share of the limit, so that nobody has to list the whole cache."""
_LOOKS_PER_SHARE = 16

_written: Counter[Path] = Counter()


def folder() -> Path:
    return platformdirs.user_cache_path("carvit", appauthor=False) / "entries"


def clean() -> bool:
    """Says whether there was anything to remove."""
    if is_there := folder().exists():
        shutil.rmtree(folder())
    return is_there


class Cache:
    """An entry is replaced in one step, so runs can share the folder. It is only ever read by the same Carvit."""

    def __init__(self, *, is_on: bool = True) -> None:
        self._folder = folder() if is_on else None

    def __bool__(self) -> bool:
        return self._folder is not None

    def get(self, key: str) -> bytes | None:
        if self._folder:
            with suppress(OSError, zlib.error):
                path = _place(self._folder, key)
                name, _, data = zlib.decompress(path.read_bytes()).partition(b"\n")
                with suppress(OSError):
                    os.utime(path)
                return data if name == path.name.encode() else None
        return None

    def put(self, key: str, data: bytes) -> bool:
        """Says whether it was written."""
        if not self._folder:
            return False
        path = _place(self._folder, key)
        packed, scratch = zlib.compress(b"%b\n%b" % (path.name.encode(), data), 1), path.with_name(os.urandom(8).hex())
        with suppress(OSError):
            if path.parent not in _written or not path.parent.is_dir():
                self._folder.mkdir(0o700, parents=True, exist_ok=True)  # Entries quote the user's code.
                path.parent.mkdir(exist_ok=True)
            _make_room(path.parent, len(packed))
            try:
                scratch.write_bytes(packed)
                scratch.replace(path)
            finally:
                scratch.unlink(missing_ok=True)
            return True
        return False


def _place(top: Path, key: str) -> Path:
    digest = hashlib.sha256(_version() + key.encode(errors="surrogatepass")).hexdigest()[:40]
    return top / digest[0] / digest


def _make_room(shelf: Path, size: int) -> None:
    """Drops what has not been used for longest, until the next few entries fit."""
    share = MOST_BYTES // _SHELVES
    if _written.get(shelf, share) + size > share // _LOOKS_PER_SHARE:
        with os.scandir(shelf) as listing:
            entries = sorted(
                ((each.stat().st_mtime_ns, each.stat().st_size, each.path) for each in listing), reverse=True
            )
        room, _written[shelf] = share - share // _LOOKS_PER_SHARE - size, 0
        for _, taken, name in entries:
            if (room := room - taken) < 0:
                Path(name).unlink(missing_ok=True)
    _written[shelf] += size


@cache
def _version() -> bytes:
    """Of Python and of Carvit's own code, since installs from git share a version number."""
    digest = hashlib.sha256(sys.version.encode())
    for place, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            digest.update(Path(place, name).read_bytes())
    return digest.digest()
