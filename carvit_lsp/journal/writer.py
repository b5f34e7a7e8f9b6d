"""What a front door calls to store its attempts and writes."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import CarvitError, excerpt
from ..core.patch import Patch
from ..core.result import Attempt, Result
from ..core.settings import Settings
from ..core.source import Source
from ..core.verdict import Verdict

if TYPE_CHECKING:
    from .store import Store

_PATIENCE_SECONDS = 3.0
_IMPATIENT_SECONDS = 60.0
"""For this long after a fault, a locked journal is not waited for."""


class Journal:
    """One run of one front door in one project: make one for each command, or for each project of a server.

    `door` is "fix", "guard", "editor", "save", "repair", "agent" or "mcp". Making a Journal touches nothing. No method
    raises or waits for long; `fault` then holds a message, which the door shows once. Threads and processes may share
    one. A command that spans projects gives all its journals one `run`, so that `carvit undo` takes them together:
    `Journal(other_root, other_settings, door, run=first.run)`.
    """

    def __init__(self, root: Path, settings: Settings, door: str, *, run: str | None = None) -> None:
        self.root = root
        self.settings = settings
        self.door = door
        self.run = run or os.urandom(12).hex()
        self.fault: str | None = None
        self._patient_from = 0.0
        self._writes = 0

    def record(self, results: Iterable[Result]) -> None:
        """Stores every attempt of each result. Give each result once, and many to a call.

        For a repair or a format, `finding` is None:
        `Result(path, None, before, status, note, best, attempts=(Attempt("model", verdict, patch, after), ...))`.
        """
        self._record(results, by_caller=False)

    def judged(self, path: Path, before: str, after: str | None, verdict: Verdict, seconds: float = 0.0) -> None:
        """Stores a bare verdict on someone else's change, as from `carvit guard`, an agent's edit or an MCP client.

        The texts are those that the guards saw. `after` is None if the patch was malformed.
        """

        def results() -> Iterator[Result]:
            patch = None if after is None else Patch.between(Source(before), Source(after))
            attempt = Attempt("model", verdict, patch, after, seconds=seconds)
            for finding in verdict.cleared or [None]:
                yield Result(path, finding, before, verdict.verdict, verdict.note, attempt, (attempt,))

        self._record(results(), by_caller=True)

    @contextmanager
    def writing(self, path: Path, before: bytes | None, after: bytes | None) -> Iterator[None]:
        """Put this around a write, for `carvit undo`. None stands for no file.

        The write is noted first, so that a kill cannot lose it, and is taken back if the block raises an error.
        """
        number = self._note(path, before, after)
        try:
            yield
        except Exception:
            if number is not None:
                with self._noting_faults(), self._opened() as store:
                    store.take_back(number)
                    self._writes -= 1
            raise

    def wrote(self, path: Path, before: bytes | None, after: bytes | None) -> None:
        """Notes a write that is done. Prefer `writing`, which also knows the mode of a file that it deletes."""
        self._note(path, before, after)

    def _record(self, results: Iterable[Result], by_caller: bool) -> None:
        if not self.settings.journal.enabled:
            return
        with self._noting_faults():
            from .entries import packed

            if entries := packed(results, self.settings, self.door, by_caller):
                with self._opened() as store:
                    run = store.run_of(self.run, self.root, self.settings, self.door)
                    for entry in entries:
                        store.add_entry(run, entry)
                    store.prune(run)

    def _note(self, path: Path, before: bytes | None, after: bytes | None) -> int | None:
        if before == after:
            return None
        if not self.settings.journal.enabled:
            self._mark_missed()
            return None
        from .keys import Keys
        from .store import Text, digest

        with self._noting_faults():
            path = path.resolve()
            old = None if before is None else Text.of(before, Keys(self.settings))
            mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
            folders = sum(not folder.exists() for folder in path.parents)
            with self._opened() as store:
                run = store.run_of(self.run, self.root, self.settings, self.door)
                if self._writes and not store.has_writes(run):  # Another process pruned them.
                    store.drop_writes(run)
                number = store.add_write(run, path, old, None if after is None else digest(after), mode, folders)
                store.prune(run)
                if not store.has_writes(run):
                    self.fault = "This run cannot be undone: its files do not fit in the journal. Raise `journal.size`."
                self._writes += 1
            return number
        self._mark_missed()
        return None

    def _mark_missed(self) -> None:
        from .runs import project_here
        from .store import location, mark_incomplete

        with suppress(OSError):
            if location().exists():  # Else there is no earlier run to take this one for.
                here = project_here()
                mark_incomplete(self.run, {self.root, here if self.root.is_relative_to(here) else self.root})

    @contextmanager
    def _opened(self) -> Iterator["Store"]:
        from .store import writable

        patience = _PATIENCE_SECONDS if time.monotonic() >= self._patient_from else 0.0
        with writable(self.settings.journal.size * 1_000_000, patience) as store:
            yield store

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Whatever went wrong, the fix goes on.
            reason = str(error) if isinstance(error, CarvitError) else f"{type(error).__name__}: {excerpt(str(error))}"
            self.fault = f"Not journalled, so `carvit stats` and `carvit undo` may miss this run. {reason}"
            self._patient_from = time.monotonic() + _IMPATIENT_SECONDS
