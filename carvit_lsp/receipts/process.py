"""Runs one process within limits, and leaves nothing of it behind."""

import contextlib
import ctypes
import hashlib
import io
import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import IO

import psutil

from ..core.errors import Cancelled, CarvitError

OUTPUT_LIMIT = 4_000_000
"""Bytes kept of each stream."""

_MARK = "CARVIT_PROCESS_TREE"
_POLL_SECONDS = 0.1
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Finished:
    """`exit_code` is None if the process was stopped. `digest` covers all of both streams, even if `truncated`."""

    stdout: str
    stderr: str
    exit_code: int | None
    seconds: float
    timed_out: bool
    out_of_memory: bool
    truncated: bool
    digest: str


def run_process(
    arguments: Sequence[str] | str,
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    output_limit: int = OUTPUT_LIMIT,
    memory: int | None = None,
    cancel: Event | None = None,
    rewrite: Callable[[bytes], bytes] = bytes,
    merges: bool = False,
) -> Finished:
    """Not isolated. `memory` is megabytes for the whole tree. `rewrite` gets the output, in whole lines. On Windows,
    `arguments` may be a whole command line. If it `merges`, both streams come in order as `stdout`.

    Raises Cancelled once `cancel` is set. However it ends, every process that it started is killed.
    """
    mark, start = uuid.uuid4().hex, time.monotonic()
    # Orphans then pass to the process, and not to init, so that they can still be found.
    adopt = partial(ctypes.CDLL(None).prctl, _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) if sys.platform == "linux" else None
    try:
        process = subprocess.Popen(
            arguments,
            cwd=cwd,
            env={**(os.environ if env is None else env), _MARK: mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merges else subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            preexec_fn=adopt,
        )
    except (OSError, ValueError) as error:
        program = arguments if isinstance(arguments, str) else arguments[0]
        raise CarvitError(f"Cannot run {program}: {getattr(error, 'strerror', error)}.") from error
    tree = _Tree(process.pid, mark)
    exit_code, out_of_memory = None, False
    try:
        out, err = (_Stream(pipe or io.BytesIO(), output_limit, rewrite) for pipe in (process.stdout, process.stderr))
        while exit_code is None and not out_of_memory and time.monotonic() - start < timeout:
            if cancel and cancel.is_set():
                raise Cancelled
            try:
                exit_code = process.wait(_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                out_of_memory = tree.megabytes() > (memory or float("inf"))
        seconds = time.monotonic() - start
    finally:
        tree.kill()
        process.wait()
    stdout, stderr = out.text(), err.text()
    return Finished(
        stdout,
        stderr,
        exit_code,
        seconds,
        timed_out=exit_code is None and not out_of_memory,
        out_of_memory=out_of_memory,
        truncated=max(out.size, err.size) > output_limit,
        digest=hashlib.sha256(out.hash.digest() + err.hash.digest()).hexdigest(),
    )


class _Stream:
    """Keeps the start and the end of a pipe's data, and a hash of all of it."""

    def __init__(self, pipe: IO[bytes], limit: int, rewrite: Callable[[bytes], bytes]) -> None:
        self.size = 0
        self.hash = hashlib.sha256()
        self._limit = limit
        self._kept = bytearray()
        self._reader = Thread(target=self._read, args=(pipe, rewrite), daemon=True)
        self._reader.start()

    def text(self) -> str:
        self._reader.join(5)
        self._trim()
        head, tail = self._kept[: self._limit // 2], self._kept[self._limit // 2 :]
        gap = f"\n[{self.size - self._limit} bytes left out]\n".encode() if self.size > self._limit else b""
        return (head + gap + tail).decode(errors="backslashreplace")

    def _read(self, pipe: IO[bytes], rewrite: Callable[[bytes], bytes]) -> None:
        rest = b""
        with pipe:
            while chunk := pipe.read(1 << 16):
                rest += chunk
                end = rest.rfind(b"\n") + 1 if len(rest) < 1 << 20 else len(rest)
                self._add(rewrite(rest[:end]))
                rest = rest[end:]
        self._add(rewrite(rest))

    def _add(self, data: bytes) -> None:
        self.size += len(data)
        self.hash.update(data)
        self._kept += data
        if len(self._kept) > 2 * self._limit:
            self._trim()

    def _trim(self) -> None:
        half = self._limit // 2
        del self._kept[half : half + max(0, len(self._kept) - self._limit)]


class _Tree:
    """A process's group, whatever was ever seen below it, and whatever inherited its mark."""

    def __init__(self, pid: int, mark: str) -> None:
        self._root = psutil.Process(pid)
        self._mark = mark
        self._seen = {self._root}

    def megabytes(self) -> float:
        total = 0
        for process in self._members():
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20

    def kill(self) -> None:
        deadline = time.monotonic() + 5
        while time.monotonic() < deadline:
            self._seen.update(process for process in psutil.process_iter() if self._is_marked(process))
            members = self._members()
            for process in members:  # Else a shell would see its child die, and say so or go on.
                with contextlib.suppress(psutil.Error):
                    process.suspend()
            # The root goes last: while it lives, it adopts whatever the others start.
            for process in members - {self._root} or members:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            if not members:
                break
            time.sleep(0.005)
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._root.pid, signal.SIGKILL)

    def _members(self) -> set[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            self._seen.update(self._root.children(recursive=True))
        self._seen = set(filter(_is_alive, self._seen))
        return self._seen

    def _is_marked(self, process: psutil.Process) -> bool:
        try:
            return process.create_time() >= self._root.create_time() and process.environ().get(_MARK) == self._mark
        except (psutil.Error, OSError):
            return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
