"""Reading and writing source files without changing a byte that the fix did not."""

import contextlib
import os
import shutil
import tempfile
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..core.errors import SourceError

MAX_FILE_BYTES = 4_000_000
MAX_NOTEBOOK_BYTES = 200_000_000
"""With outputs. The code in a notebook has the limit of any file."""


@dataclass(frozen=True)
class SourceFile:
    """A file as it was read. `text` has its own line endings and no byte order mark."""

    path: Path
    data: bytes
    encoding: str
    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if not path.is_file():
                raise SourceError("No such file." if not path.exists() else "Not a regular file.")
            check_size(path.stat().st_size, _limit(path))
            return cls.decode(path, path.read_bytes())
        except OSError as error:
            raise SourceError(f"Cannot be read: {error.strerror}.") from error

    @classmethod
    def decode(cls, path: Path, data: bytes) -> Self:
        check_size(len(data), _limit(path))
        try:
            encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
            return cls(path, data, encoding, data.decode(encoding))
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(f"Cannot be decoded: {error}. Save it as UTF-8, or correct its coding line.") from error

    def holding(self, text: str) -> Self:
        """The file as it would be with a new text."""
        try:
            if self.text.encode(self.encoding) != self.data:
                raise SourceError(f"Not written: {self.encoding} would respell other bytes. Save the file as UTF-8.")
            return type(self)(self.path, text.encode(self.encoding), self.encoding, text)
        except UnicodeError as error:
            raise SourceError(f"Not written: the fix does not fit the file's encoding ({error}).") from error

    def write(self, text: str) -> Self:
        """Replaces the file in one step, unless it has changed since it was read."""
        new = self.holding(text)
        try:
            self._replace(new.data)
        except OSError as error:
            raise SourceError(f"Not written: {error.strerror}.") from error
        return new

    def _replace(self, data: bytes) -> None:
        target = self.path.resolve()
        status = target.stat()
        if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
            raise SourceError("Not written: the file is read-only.")
        descriptor, name = tempfile.mkstemp(prefix=".carvit-", dir=target.parent)
        scratch = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(descriptor)
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(scratch, status.st_uid, status.st_gid)
            shutil.copymode(target, scratch)
            if target.read_bytes() != self.data:
                raise SourceError("Not written: the file changed while it was being fixed. Run again.")
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_bytes(path: Path, before: bytes | None, after: bytes) -> None:
    """Replaces any file in one step, unless it no longer holds `before`. With None, makes it, and its folders."""
    try:
        if before is None:
            _create(path, after)
        else:
            SourceFile(path, before, "", "")._replace(after)
    except OSError as error:
        raise SourceError(f"Not written: {error.strerror}.") from error


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise SourceError(f"Larger than the limit of {limit // 1_000_000} MB. Split it, or exclude it.")


def _create(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".carvit-{os.urandom(6).hex()}")  # Unlike `mkstemp`, this honours the umask.
    try:
        with scratch.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if os.path.lexists(path):
            raise SourceError("Not written: someone else has made the file meanwhile.")
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _limit(path: Path) -> int:
    return MAX_NOTEBOOK_BYTES if path.suffix == ".ipynb" else MAX_FILE_BYTES
