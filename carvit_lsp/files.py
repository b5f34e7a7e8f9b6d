"""Reading and writing source files without changing a byte that the fix did not."""

import contextlib
import io
import os
import shutil
import tempfile
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .errors import SourceError

MAX_FILE_BYTES = 4_000_000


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
            check_size(path.stat().st_size)
            data = path.read_bytes()
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            return cls(path, data, encoding, data.decode(encoding))
        except OSError as error:
            raise SourceError(f"Cannot be read: {error.strerror}.") from error
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(f"Cannot be decoded: {error}. Save it as UTF-8, or correct its coding line.") from error

    def write(self, text: str) -> Self:
        """Replaces the file in one step, unless it has changed since it was read."""
        try:
            data = text.encode(self.encoding)
            if self.text.encode(self.encoding) != self.data:
                raise SourceError(f"Not written: {self.encoding} would respell other bytes. Save the file as UTF-8.")
            self._replace(data)
        except UnicodeError as error:
            raise SourceError(f"Not written: the fix does not fit the file's encoding ({error}).") from error
        except OSError as error:
            raise SourceError(f"Not written: {error.strerror}.") from error
        return type(self)(self.path, data, self.encoding, text)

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


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SourceError(f"Larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB. Split it, or exclude it.")
